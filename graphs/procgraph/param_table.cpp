#include "procgraph/param_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "procgraph/params.h"
#include "text/suggest.h"

namespace kiln::graphs {
namespace {

struct Cell {
    std::string text;
    std::size_t offset = 0;
    bool isUnclosed = false;
};

using Row = std::vector<Cell>;

Cell readCell(std::string_view text, std::size_t& at, char delimiter) {
    const std::string_view blanks = delimiter == '\t' ? " " : " \t";
    at = std::min(text.find_first_not_of(blanks, at), text.size());
    Cell cell{"", at};
    for (bool isQuoted = text.substr(at).starts_with('"'); isQuoted;) {
        const std::size_t close = std::min(text.find('"', at + 1), text.size());
        cell.text += text.substr(at + 1, close - at - 1);
        cell.isUnclosed = close == text.size();
        at = std::min(close + 1, text.size());
        isQuoted = text.substr(at).starts_with('"');
        cell.text += isQuoted ? "\"" : "";
    }
    const std::size_t end = std::min(text.find_first_of(std::string{delimiter, '\n'}, at), text.size());
    const std::string_view rest = text.substr(at, end - at);
    cell.text += rest.substr(0, rest.find_last_not_of(blanks) + 1);
    at = end;
    return cell;
}

/// Blank rows are left out.
std::vector<Row> readRows(std::string_view text, char delimiter, std::size_t most) {
    std::vector<Row> rows;
    for (std::size_t at = 0; at < text.size() && rows.size() < most; ++at) {
        Row row{readCell(text, at, delimiter)};
        while (at < text.size() && text[at] == delimiter) {
            row.push_back(readCell(text, ++at, delimiter));
        }
        if (std::ranges::any_of(row, [](const Cell& cell) { return !cell.text.empty(); })) {
            rows.push_back(std::move(row));
        }
    }
    return rows;
}

const PortSpec* inputFor(const Cell& cell, const Graph& graph) {
    const auto found = std::ranges::find(graph.inputs, lowercase(cell.text),
                                         [](const PortSpec& input) { return lowercase(input.name); });
    return graph.input(cell.text) != nullptr || found == graph.inputs.end() ? graph.input(cell.text) : &*found;
}

struct Layout {
    char delimiter = ',';
    std::size_t header = 0;
    std::ptrdiff_t inputs = 0;
};

/// The delimiter and the line that name the most inputs. With one column a semicolon wins, so `0,5` stays whole.
Layout findLayout(std::string_view text, const Graph& graph) {
    Layout best;
    for (const char delimiter : {';', '\t', ','}) {
        const std::vector<Row> rows = readRows(text, delimiter, 20);
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const auto inputs =
                std::ranges::count_if(rows[row], [&](const Cell& cell) { return inputFor(cell, graph) != nullptr; });
            best = inputs > best.inputs ? Layout{delimiter, row, inputs} : best;
        }
    }
    return best;
}

Constant valueOf(std::string text, const PortSpec& input, bool hasDecimalCommas) {
    const std::size_t mark = text.find_first_of(".,");
    if (!input.takesText() && !text.starts_with('[') && mark != std::string::npos) {
        const bool mayGroup = text.size() == mark + 4 && mark > 0 && !text.starts_with('0') && !text.starts_with("-0");
        if (mayGroup && (input.number == Type::Int || (text[mark] == ',' && !hasDecimalCommas))) {
            throw InputError({}, fmt::format("`{}` could be thousands or a decimal", text),
                             "format the column without a thousands separator");
        }
        text[mark] = text.find_first_of(".,", mark + 1) == std::string::npos ? '.' : text[mark];
    }
    return parseLiteral(text, input);
}

std::vector<const PortSpec*> readHeader(const Row& header, const SourcePtr& source, const Graph& graph,
                                        Diagnostics& diagnostics) {
    std::vector<const PortSpec*> columns;
    for (const Cell& cell : header) {
        const PortSpec* input = inputFor(cell, graph);
        if (input != nullptr && std::ranges::find(columns, input) != columns.end()) {
            diagnostics.error({source, cell.offset}, fmt::format("`{}` has two columns", input->name), "remove one");
        } else if (input != nullptr) {
            diagnostics.collect([&] { expectInput(graph, input->name, {source, cell.offset}); });
        } else if (!cell.text.empty() && !cell.text.starts_with('#')) {
            diagnostics.error({source, cell.offset}, fmt::format("`{}` has no input `{}`", graph.asset.name, cell.text),
                              suggestFrom(cell.text, namesIn(graph.inputs), "inputs") +
                                  "\n  a column of notes has a header that starts with `#`");
        }
        columns.push_back(input);
    }
    diagnostics.throwIfFailed();
    return columns;
}

}  // namespace

ParamTable readParamTable(const SourcePtr& source, const Graph& graph) {
    const Layout layout = findLayout(source->text, graph);
    if (layout.inputs == 0) {
        throw InputError({source, 0},
                         fmt::format("the table has no header that names an input of `{}`", graph.asset.name),
                         suggestFrom("", namesIn(graph.inputs), "inputs"));
    }
    const std::vector<Row> rows = readRows(source->text, layout.delimiter, SIZE_MAX);
    expectVariants(static_cast<double>(rows.size() - layout.header - 1), {source, 0});
    Diagnostics diagnostics;
    const std::vector<const PortSpec*> columns = readHeader(rows[layout.header], source, graph, diagnostics);
    ParamTable table;
    for (const PortSpec* input : columns) {
        table.inputs.insert(table.inputs.end(), input != nullptr ? 1 : 0, input != nullptr ? input->name : "");
    }
    for (const Row& row : std::span(rows).subspan(layout.header + 1)) {
        Literals& params = table.rows.emplace_back();
        for (std::size_t column = 0; column < row.size(); ++column) {
            const Cell& cell = row[column];
            if (cell.isUnclosed) {
                diagnostics.error({source, cell.offset}, "this quote is never closed");
            } else if (!cell.text.empty() && column >= columns.size()) {
                diagnostics.error({source, cell.offset}, "this cell has no column in the header",
                                  fmt::format("put quotes around a value that has a `{}` in it", layout.delimiter));
            } else if (!cell.text.empty() && columns[column] != nullptr) {
                placedAt({source, cell.offset}, diagnostics, [&] {
                    params[columns[column]->name] =
                        valueOf(cell.text, *columns[column], layout.delimiter != ',' && columns.size() > 1);
                });
            }
        }
    }
    if (table.rows.empty()) {
        diagnostics.error({source, rows[layout.header].front().offset}, "the table has no rows below its header");
    }
    diagnostics.throwIfFailed();
    return table;
}

}  // namespace kiln::graphs
