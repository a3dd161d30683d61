#include "text/csv.h"

#include <algorithm>

#include "text/characters.h"

namespace kiln::graphs {
namespace {

class CsvScanner {
public:
    CsvScanner(std::string_view text, char delimiter)
        : text_(text), delimiter_(delimiter), blanks_(delimiter == '\t' ? " " : " \t") {}

    bool isAtEnd() const { return position_ >= text_.size(); }

    CsvRow readRow() {
        CsvRow row;
        row.push_back(readCell());
        while (sees(delimiter_)) {
            ++position_;
            row.push_back(readCell());
        }
        ++position_;  // This passes the end of the line.
        return row;
    }

private:
    bool sees(char letter) const { return !isAtEnd() && text_[position_] == letter; }

    CsvCell readCell() {
        position_ = skipWhile(text_, position_, blanks_);
        CsvCell cell{.offset = position_};
        readQuotedPart(cell);

        const std::size_t end = skipUntil(text_, position_, std::string{delimiter_, '\n'});
        const std::string_view unquoted = text_.substr(position_, end - position_);
        const std::size_t trimmedLength = unquoted.find_last_not_of(blanks_) + 1;
        cell.text += unquoted.substr(0, trimmedLength);
        position_ = end;
        return cell;
    }

    /// Within quotes, a doubled quote stands for one.
    void readQuotedPart(CsvCell& cell) {
        while (sees('"')) {
            const std::size_t start = position_ + 1;
            const std::size_t close = skipUntil(text_, start, "\"");
            cell.text += text_.substr(start, close - start);
            cell.hasUnclosedQuote = close == text_.size();
            position_ = std::min(close + 1, text_.size());
            if (sees('"')) {
                cell.text += '"';
            }
        }
    }

    std::string_view text_;
    char delimiter_;
    std::string_view blanks_;
    std::size_t position_ = 0;
};

bool isBlankCsvRow(const CsvRow& row) {
    return std::all_of(row.begin(), row.end(), [](const CsvCell& cell) { return cell.text.empty(); });
}

}  // namespace

std::vector<CsvRow> readCsvRows(std::string_view text, char delimiter, std::size_t mostRows) {
    std::vector<CsvRow> rows;
    CsvScanner scanner(text, delimiter);
    while (!scanner.isAtEnd() && rows.size() < mostRows) {
        CsvRow row = scanner.readRow();
        if (!isBlankCsvRow(row)) {
            rows.push_back(std::move(row));
        }
    }
    return rows;
}

}  // namespace kiln::graphs
