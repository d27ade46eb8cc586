#pragma once

#include <cstdint>
#include <span>

namespace jethro {

// Writes the values as whole numbers from -127 to 127, and returns what one of those is worth.
float round_row(std::span<const float> values, std::int8_t* rounded);

// Turns a row of a product of whole numbers, whose bits `row` holds, into a layer's outputs.
void rescale_row(std::span<float> row, float scale, const float* column_scales, const float* bias);

}  // namespace jethro
