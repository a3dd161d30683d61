// Prepares numbers for printing as short decimals.
#pragma once

namespace kiln::runtime {

/// The double that prints as the shortest decimal of this float: 0.1, not 0.10000000149.
double shortestDecimal(float value);

/// Whether a number is whole, and small enough to be printed as an integer.
bool printsAsInteger(double number);

}  // namespace kiln::runtime
