// Builds the tree of `Json` values from the events of nlohmann/json's parser, and words its errors for users.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "json/json.h"
#include "json/strict_json.h"

namespace kiln::graphs {
namespace {

/// The schemas need the ordered variant, and using it here too spares the compiler a second set of templates.
using JsonLibrary = nlohmann::ordered_json;

/// Cuts one of the library's messages, "[id] position - reason; details", down to the reason.
std::string reasonOfJsonError(std::string_view message) {
    constexpr std::string_view afterPosition = " - ";
    constexpr std::string_view afterId = "] ";
    const bool hasPosition = message.find(afterPosition) != std::string_view::npos;
    const std::string_view separator = hasPosition ? afterPosition : afterId;

    std::string_view reason = message.substr(message.find(separator) + separator.size());
    reason = reason.substr(0, reason.find("; last read"));
    reason = reason.substr(0, reason.find("; expected '['"));
    return std::string(reason);
}

/// `rest` is the text from the place of the error on.
std::string hintForJsonError(std::string_view rest, std::string_view reason) {
    if (rest.starts_with("\u201C") || rest.starts_with("\u201D") || rest.starts_with("\u2018")) {
        return "these are curly quotes; JSON needs straight ones: \"";
    }
    if (rest.starts_with("\u00A0")) {
        return "this is a no-break space; type a plain one";
    }

    const auto mentions = [&](std::string_view words) { return reason.find(words) != std::string_view::npos; };
    if (mentions("backslash") || mentions("'\\u'")) {
        return "write a backslash as `\\\\`, or use `/` in paths";
    }
    if (mentions("invalid string")) {
        return "close the string on its own line; code of several lines is an array of strings";
    }
    if (mentions("invalid literal") || mentions("invalid number")) {
        return "keys, text and expressions stand in double quotes, and numbers look like `0.5`";
    }
    if (mentions("expected ':'")) {
        return "a colon follows each key";
    }
    return "is a comma or a bracket missing, or one too many?";
}

void dropDuplicateJsonKeys(Json& object, Diagnostics& diagnostics) {
    std::set<std::string> seen;
    std::vector<Json> kept;
    kept.reserve(object.items.size());
    for (Json& member : object.items) {
        const bool isNew = seen.insert(member.name).second;
        if (isNew) {
            kept.push_back(std::move(member));
        } else {
            diagnostics.error(member.nameLocation(), fmt::format("duplicate key `{}`", member.name),
                              "remove or rename one of the two");
        }
    }
    object.items = std::move(kept);
}

/// Each event returns whether the parser should go on.
class JsonTreeBuilder : public nlohmann::json_sax<JsonLibrary> {
public:
    JsonTreeBuilder(SourcePtr file, Diagnostics& diagnostics)
        : file_(std::move(file)), strict_(toStrictJson(file_)), diagnostics_(&diagnostics) {}

    Json build() {
        JsonLibrary::sax_parse(strict_.text, this);
        return std::move(root_);
    }

    bool null() override { return addScalar(Json::Kind::Null, 0); }
    bool boolean(bool value) override { return addScalar(Json::Kind::Bool, static_cast<double>(value)); }
    bool number_integer(number_integer_t value) override { return addNumber(static_cast<double>(value)); }
    bool number_unsigned(number_unsigned_t value) override { return addNumber(static_cast<double>(value)); }
    bool number_float(number_float_t value, const string_t& /*text*/) override { return addNumber(value); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return openContainer(Json::Kind::Object); }
    bool start_array(std::size_t /*size*/) override { return openContainer(Json::Kind::Array); }

    bool end_object() override {
        dropDuplicateJsonKeys(*openContainers_.back(), *diagnostics_);
        openContainers_.pop_back();
        return true;
    }

    bool end_array() override {
        openContainers_.pop_back();
        return true;
    }

    bool string(string_t& text) override {
        Json& value = startValue(Json::Kind::String);
        value.text = std::move(text);
        return true;
    }

    bool key(string_t& name) override {
        Json& member = openContainers_.back()->items.emplace_back();
        member.name = std::move(name);
        member.nameOffset = strict_.tokenOffsets.at(nextToken_);
        ++nextToken_;
        return true;
    }

    bool parse_error(std::size_t bytesRead, const std::string& /*token*/,
                     const JsonLibrary::exception& error) override {
        const std::size_t lastByteRead = bytesRead > 0 ? bytesRead - 1 : 0;
        std::size_t offset = std::min(lastByteRead, strict_.text.size());
        if (nextToken_ < strict_.tokenOffsets.size()) {
            offset = std::min(offset, strict_.tokenOffsets[nextToken_]);
        }

        const std::string reason = reasonOfJsonError(error.what());
        throw InputError({file_, offset}, "bad JSON: " + reason, hintAt(offset, reason));
    }

private:
    std::string hintAt(std::size_t offset, std::string_view reason) const {
        const std::string_view rest = std::string_view(strict_.text).substr(offset);
        if (!rest.empty()) {
            return hintForJsonError(rest, reason);
        }
        if (openContainers_.empty()) {
            return "the file is empty";
        }
        return fmt::format("the bracket on line {} is never closed", openContainers_.back()->location.line());
    }

    Json& slotForValue() {
        if (openContainers_.empty()) {
            return root_;
        }
        Json& container = *openContainers_.back();
        if (container.is(Json::Kind::Array)) {
            return container.items.emplace_back();
        }
        return container.items.back();  // `key` has added this member.
    }

    Json& startValue(Json::Kind kind) {
        Json& value = slotForValue();
        value.kind = kind;

        // The parser sees two tokens in `1true` where `toStrictJson` saw one, so the offsets can run out.
        const std::size_t token = std::min(nextToken_, strict_.tokenOffsets.size() - 1);
        value.location = {file_, strict_.tokenOffsets.at(token)};
        ++nextToken_;
        return value;
    }

    bool addScalar(Json::Kind kind, double number) {
        Json& value = startValue(kind);
        value.number = number;
        return true;
    }

    bool addNumber(double number) { return addScalar(Json::Kind::Number, number); }

    bool openContainer(Json::Kind kind) {
        Json& container = startValue(kind);
        openContainers_.push_back(&container);
        if (openContainers_.size() >= deepestNesting) {
            throw InputError(container.location,
                             fmt::format("JSON is nested too deeply: the limit is {}", deepestNesting));
        }
        return true;
    }

    SourcePtr file_;
    StrictJson strict_;
    Diagnostics* diagnostics_;
    std::size_t nextToken_ = 0;
    Json root_;
    std::vector<Json*> openContainers_;
};

}  // namespace

Json parseJson(const SourcePtr& file, Diagnostics& diagnostics) { return JsonTreeBuilder(file, diagnostics).build(); }

}  // namespace kiln::graphs
