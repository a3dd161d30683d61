#include "pipeline/sweep_report.h"

#include <fmt/core.h>

#include "requests.h"

namespace kiln::cli {
namespace {

constexpr std::size_t mostOnSheet = 256;
constexpr std::size_t mostThumbnails = 1000;

struct Cell {
    std::string text;
    bool isNumber = false;
};

struct Row {
    const CookedAsset* asset = nullptr;  ///< Null for the header.
    std::vector<Cell> cells;
};

std::vector<Row> rowsOf(const Report& report) {
    const std::vector<const CookedAsset*> variants = report.variants();
    std::set<std::string> inputs;
    for (const CookedAsset* asset : variants) {
        std::ranges::for_each(asset->params, [&](const auto& param) { inputs.insert(param.first); });
    }
    std::vector<Row> rows{{nullptr, {{"asset"}}}};
    const std::array<std::string, 7> results{"status", "digest", "triangles", "bytes", "lod_error", "seconds", "error"};
    for (const std::string& input : inputs) {
        rows[0].cells.push_back({input == "asset" || std::ranges::count(results, input) > 0 ? "$" + input : input});
    }
    std::ranges::transform(results, std::back_inserter(rows[0].cells),
                           [](const std::string& name) { return Cell{name}; });
    for (const CookedAsset* asset : variants) {
        std::vector<Cell>& cells = rows.emplace_back(Row{asset, {{asset->name}}}).cells;
        for (const std::string& input : inputs) {
            const auto value = asset->params.find(input);
            cells.push_back(value != asset->params.end() ? Cell{value->second.print(), value->second.type.has_value()}
                                                         : Cell());
        }
        const bool isCooked = asset->outcome == CookedAsset::Outcome::Cooked;
        const auto number = [&](auto value) { return Cell{isCooked ? fmt::format("{}", value) : "", true}; };
        const auto error =
            std::ranges::find(asset->diagnostics.all(), graphs::Severity::Error, &graphs::Diagnostic::severity);
        const Totals totals = totalsOf(*asset);
        cells.insert(cells.end(), {{!isCooked                    ? "failed"
                                    : asset->cookedNodes.empty() ? "cached"
                                                                 : "cooked"},
                                   {isCooked ? asset->manifest.digest : ""},
                                   number(totals.triangles),
                                   number(totals.bytes),
                                   number(totals.lodError),
                                   {fmt::format("{:.4f}", asset->seconds), true},
                                   {error != asset->diagnostics.all().end() ? error->message : ""}});
    }
    return rows;
}

/// A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
std::string csvOf(const Cell& cell) {
    const bool isFormula = !cell.isNumber && !cell.text.empty() &&
                           std::string_view("=+-@\t\r").find(cell.text[0]) != std::string_view::npos;
    std::string text = isFormula ? "'" : "";
    std::ranges::for_each(cell.text, [&](char letter) { text.append(letter == '"' ? 2 : 1, letter); });
    return text.find_first_of(",;\"\n\r\t") != std::string::npos || text.starts_with(' ') || text.ends_with(' ')
               ? '"' + text + '"'
               : text;
}

std::string htmlOf(const std::string& text) {
    std::string escaped;
    for (const char letter : text) {
        escaped += std::string_view("&<>\"'").find(letter) != std::string_view::npos
                       ? fmt::format("&#{};", static_cast<int>(letter))
                       : std::string(1, letter);
    }
    return escaped;
}

std::string base64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const auto byte = [&](std::size_t next) -> std::size_t {
            return at + next < bytes.size() ? static_cast<unsigned char>(bytes[at + next]) : 0U;
        };
        const std::size_t group = byte(0) << 16U | byte(1) << 8U | byte(2);
        for (std::size_t digit = 0; digit < 4; ++digit) {
            text += at + digit <= bytes.size() ? digits[group >> (18 - 6 * digit) & 63U] : '=';
        }
    }
    return text;
}

/// Evenly spread, where there are too many.
std::vector<const CookedAsset*> someOf(const Report& report, std::size_t most) {
    std::vector<const CookedAsset*> some(std::min(report.assets.size(), most));
    for (std::size_t at = 0; at < some.size(); ++at) {
        some[at] = &report.assets[at * report.assets.size() / some.size()];
    }
    return some;
}

constexpr auto pageHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Kiln sweep</title>
<style>
:root { color-scheme: light dark; font: 14px system-ui, sans-serif }
table { border-collapse: collapse }
td, th { padding: 4px 10px; border-bottom: 1px solid #8884; text-align: left; white-space: pre-wrap }
th { position: sticky; top: 0; background: Canvas; cursor: pointer }
th[aria-sort=ascending]::after { content: " \25B2" }
th[aria-sort=descending]::after { content: " \25BC" }
img { display: block }
.number { text-align: right; font-variant-numeric: tabular-nums }
.digest { max-width: 12ch; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; font-family: monospace }
.failed { background: #f443 }
</style>
)";

constexpr auto pageFoot = R"(</tbody></table>
<script>
const headers = [...document.querySelectorAll("th")];
headers.forEach((header, column) => header.addEventListener("click", () => {
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  headers.forEach((other) => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const body = document.querySelector("tbody");
  const text = (row) => row.cells[column].textContent;
  const order = (a, b) => (Number.isNaN(a - b) ? a.localeCompare(b, "en", { numeric: true }) : a - b);
  [...body.rows].sort((a, b) => sign * order(text(a), text(b))).forEach((row) => body.append(row));
}));
</script></html>
)";

}  // namespace

std::string sweepCsv(const Report& report) {
    std::string text;
    for (const Row& row : rowsOf(report)) {
        std::ranges::for_each(row.cells, [&](const Cell& cell) { text += csvOf(cell) + ","; });
        text.back() = '\n';
    }
    return text;
}

std::string sweepHtml(const Report& report, preview::Settings settings, const preview::Progress& progress) {
    settings.width = 192;
    settings.height = 108;
    const std::vector<const CookedAsset*> pictured = someOf(report, mostThumbnails);
    const std::vector<Row> rows = rowsOf(report);
    std::string page = fmt::format("{}<h1>{}</h1>\n<p>Click a column to sort by it.</p>\n<table><thead><tr><th></th>",
                                   pageHead, counted(rows.size() - 1, "variant"));
    std::ranges::for_each(rows[0].cells,
                          [&](const Cell& cell) { page += fmt::format("<th>{}</th>", htmlOf(cell.text)); });
    page += "</tr></thead><tbody>\n";
    std::size_t drawn = 0;
    for (const Row& row : std::span(rows).subspan(1)) {
        page += row.asset->outcome == CookedAsset::Outcome::Cooked ? "<tr><td>" : R"(<tr class="failed"><td>)";
        if (drawn < pictured.size() && pictured[drawn] == row.asset) {
            const runtime::Asset asset = load(*row.asset);
            page += fmt::format(R"(<img alt="" src="data:image/png;base64,{}">)",
                                base64(preview::draw({&asset, 1}, settings, preview::Form::Still)));
            ++drawn;
            progress ? progress(drawn, pictured.size()) : void();
        }
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            const Cell& cell = row.cells[column];
            page += fmt::format(R"(</td><td class="{}">{})",
                                cell.isNumber                            ? "number"
                                : rows[0].cells[column].text == "digest" ? "digest"
                                                                         : "text",
                                htmlOf(cell.text));
        }
        page += "</td></tr>\n";
    }
    return page + pageFoot;
}

std::string sweepSheet(const Report& report, const preview::Settings& settings, const preview::Progress& progress) {
    const std::vector<const CookedAsset*> shown = someOf(report, mostOnSheet);
    const auto labelled = [&](std::size_t at) {
        const CookedAsset& asset = *shown[at];
        std::string label;
        std::ranges::for_each(asset.varied, [&](const std::string& input) {
            label += fmt::format("{}={}  ", input, asset.params.at(input).print());
        });
        return std::pair(load(asset), label.empty() ? asset.name : label.substr(0, label.size() - 2));
    };
    return preview::drawEach(shown.size(), labelled, settings, progress);
}

}  // namespace kiln::cli
