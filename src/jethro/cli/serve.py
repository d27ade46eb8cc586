"""`jethro serve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from jethro.cli.options import Device, Encoding, GlossaryFile, System, Threads
from jethro.errors import SettingsError


def serve(
    folders: Annotated[list[Path], Argument(metavar="MODEL...", help="Model folders.")],
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="With 0, any that is free.")] = 5000,
    api_key: Annotated[
        str | None,
        Option(envvar="JETHRO_API_KEY", help="What clients must send. Needed beyond loopback."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Another name by which clients reach the server. Repeatable."),
    ] = None,
    system: System = None,
    glossary: GlossaryFile = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Answer CAT tools and a browser: LibreTranslate's API, OPUS-CAT's, and a page."""
    try:
        from jethro.server.running import Access, run
    except ModuleNotFoundError as error:
        raise SettingsError(
            f"Serving needs {error.name}. Install Jethro with its extra: pip install '.[serve]'"
        ) from None
    from jethro.server.catalogue import Catalogue, Options

    access = Access(host, api_key, allow_host or [])
    run(Catalogue(folders, Options(system, glossary, encoding, threads, device)), access, port)
