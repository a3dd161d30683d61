// Splits CSV text into cells that know their place in it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiln::graphs {

struct CsvCell {
    std::string text;  ///< The text has no quotes or blanks around it.
    std::size_t offset = 0;
    bool hasUnclosedQuote = false;
};

using CsvRow = std::vector<CsvCell>;

/// Reads up to `mostRows` rows. Blank rows are left out.
std::vector<CsvRow> readCsvRows(std::string_view text, char delimiter, std::size_t mostRows);

}  // namespace kiln::graphs
