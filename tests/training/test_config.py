from dataclasses import asdict

import pytest

from jethro import SettingsError
from jethro.training.config import Config, load_config


def test_the_paper_preset_holds_the_papers_settings():
    config = load_config("paper")
    network, trainer, advice = config.network, config.trainer, config.advice
    assert (network.embedding_size, network.hidden_size, network.max_words) == (620, 1000, 30_000)
    assert (trainer.max_length, trainer.optimizer, trainer.batch_sentences) == (50, "adadelta", 80)
    assert (network.output_dropout, network.embedding_dropout, config.beam.size) == (0.5, 0, 10)
    assert (advice.first_layer, advice.second_layer) == (2000, 500)
    assert (advice.translations_per_word, advice.recommendations) == (5, 25)
    assert not any([advice.read_evidence, advice.replacement_attention, trainer.label_smoothing])
    context, instances = config.context, config.instances
    assert (context.hidden_size, context.max_words, context.shortlist) == (500, 30_000, 10_000)
    assert (instances.min_count, instances.top_targets, instances.max_length) == (3, 10, 5)
    assert (config.grammar.heuristic, config.nnjm.source_window) == ("grow-diag-final", 11)
    assert not any([context.read_distances, context.table_prior, instances.forced_decoding])


def test_a_file_saved_on_windows_overrides_the_preset(tmp_path):
    path = tmp_path / "my.toml"
    path.write_bytes(b"\xef\xbb\xbf[network]\r\nhidden_size = 64\r\noutput_dropout = 0\r\n")
    network = load_config("paper", path).network
    assert (network.hidden_size, network.output_dropout, network.embedding_size) == (64, 0, 620)


def test_every_default_is_a_valid_setting():
    assert load_config(None, asdict(Config())) == Config()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[beam]\nwidth = 3", r"unknown option 'beam\.width'\. \[beam\] has: size"),
        ("[beams]\nsize = 3", "unknown option 'beams'"),
        ("size = 3", "unknown option 'size'"),
        ("beam = 3", "beam cannot be 3"),
        ("[beam]\nsize = 0", r"beam\.size cannot be 0"),
        ("[beam]\nsize = true", r"beam\.size cannot be True"),
        ("[beam]\nlength_exponent = inf", r"beam\.length_exponent cannot be inf"),
        ("[alignment]\nheuristic = 'union'", "grow-diag-final-and"),
        ("[beam]\nsize = = 3", "not valid TOML.*line 2"),
    ],
)
def test_a_wrong_file_is_named_with_its_fault(text, message, tmp_path):
    path = tmp_path / "my.toml"
    path.write_text(text)
    with pytest.raises(SettingsError, match=rf"my\.toml.*{message}"):
        load_config("paper", path)
