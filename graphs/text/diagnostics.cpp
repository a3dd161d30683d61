#include "text/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace kiln::graphs {
namespace {

constexpr std::size_t mostDiagnostics = 500;

/// The line with a caret under the place. A long line is cut down to the part around it.
std::string excerpt(const Location& location) {
    constexpr int reach = 90;
    const int column = location.column();
    const int first = column > reach ? column - reach / 2 : 1;
    std::string shown = first > 1 ? "..." : "";
    std::string caret(shown.size(), ' ');
    int at = 0;
    for (const char byte : location.lineText()) {
        const bool startsCharacter = (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
        at += startsCharacter ? 1 : 0;
        if (at >= column + reach) {
            shown += "...";
            break;
        }
        if (at >= first) {
            shown += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
            caret.append(startsCharacter && at < column ? 1 : 0, ' ');
        }
    }
    return shown.empty() ? "" : fmt::format("  {}\n  {}^\n", shown, caret);
}

}  // namespace

std::string render(const Diagnostic& diagnostic) {
    const Location& location = diagnostic.location;
    const bool inFile = location.file && !location.file->path.empty();
    std::string text =
        inFile ? fmt::format("{}:{}:{}", location.file->path.generic_string(), location.line(), location.column())
               : "kiln";
    text += fmt::format(": {}: {}\n", diagnostic.severity == Severity::Error ? "error" : "warning", diagnostic.message);
    text += inFile ? excerpt(location) : "";
    return diagnostic.suggestion.empty() ? text : text + "  " + diagnostic.suggestion + "\n";
}

void Diagnostics::add(Diagnostic diagnostic) {
    errorCount_ += diagnostic.severity == Severity::Error ? 1 : 0;
    const auto repeats = [&](const Diagnostic& other) {
        return other.location.offset == diagnostic.location.offset && other.location.file == diagnostic.location.file &&
               other.message == diagnostic.message;
    };
    if (all_.size() > mostDiagnostics || std::ranges::any_of(all_, repeats)) {
        return;
    }
    if (all_.size() == mostDiagnostics) {
        diagnostic = {
            diagnostic.severity, {}, fmt::format("only the first {} diagnostics are shown", mostDiagnostics), {}, {}};
    } else if (diagnostic.node.empty()) {
        diagnostic.node = node;
    }
    all_.push_back(std::move(diagnostic));
}

void Diagnostics::add(const Diagnostics& others) {
    for (const Diagnostic& diagnostic : others.all_) {
        add(diagnostic);
    }
    errorCount_ = std::max(errorCount_, others.errorCount_);
}

void Diagnostics::error(Location location, std::string message, std::string suggestion) {
    add({Severity::Error, std::move(location), std::move(message), std::move(suggestion), {}});
}

void Diagnostics::warning(Location location, std::string message, std::string suggestion) {
    add({Severity::Warning, std::move(location), std::move(message), std::move(suggestion), {}});
}

void Diagnostics::sort() {
    std::map<const SourceFile*, std::size_t> fileOrder;
    for (const Diagnostic& diagnostic : all_) {
        fileOrder.try_emplace(diagnostic.location.file.get(), fileOrder.size());
    }
    std::ranges::stable_sort(all_, {}, [&](const Diagnostic& diagnostic) {
        return std::pair(fileOrder.at(diagnostic.location.file.get()), diagnostic.location.offset);
    });
}

void Diagnostics::throwIfFailed() const {
    if (errorCount_ > 0) {
        throw InputError(*this);
    }
}

InputError::InputError(Location location, std::string message, std::string suggestion) {
    diagnostics_.error(std::move(location), std::move(message), std::move(suggestion));
}

const char* InputError::what() const noexcept {
    return diagnostics_.all().empty() ? "bad input" : diagnostics_.all().front().message.c_str();
}

}  // namespace kiln::graphs
