// nlohmann/json does the parsing. A pass before it blanks what plain JSON forbids and notes where each token starts.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "json/json.h"

namespace kiln::graphs {
namespace {

struct PlainJson {
    std::string text;                 ///< As long as the source, with comments and trailing commas as spaces.
    std::vector<std::size_t> tokens;  ///< Where each key and value starts, in order.
};

std::size_t endOfString(const std::string& text, std::size_t quote) {
    std::size_t at = quote + 1;
    while (at < text.size() && text[at] != '"' && text[at] != '\n') {
        at += text[at] == '\\' ? 2U : 1U;
    }
    return std::min(at + 1, text.size());
}

PlainJson toPlain(const SourcePtr& file) {
    PlainJson plain{file->text, {}};
    std::string& text = plain.text;
    std::ranges::replace(text, '\t', ' ');  // JSON allows none in a string, where editors put them too.
    std::size_t comma = std::string::npos;  // The last token, if it is a comma after a value.
    char last = '[';
    for (std::size_t at = 0; at < text.size();) {
        const char letter = text[at];
        std::size_t end = at + 1;
        if (text.compare(at, 2, "//") == 0 || text.compare(at, 2, "/*") == 0) {
            const bool block = text[at + 1] == '*';
            end = text.find(block ? "*/" : "\n", at + 2);
            if (block && end == std::string::npos) {
                throw InputError({file, at}, "this comment is never closed", "end it with `*/`");
            }
            end = block ? end + 2 : std::min(end, text.size());
            text.replace(at, end - at, end - at, ' ');
        } else if (letter != ' ' && letter != '\n') {
            if ((letter == ']' || letter == '}') && comma != std::string::npos) {
                text[comma] = ' ';
            } else if (letter == '"') {
                end = endOfString(text, at);
            } else if (std::string_view("[]{}:,").find(letter) == std::string_view::npos) {
                end = std::min(text.find_first_of("[]{}:,\"/ \n", end), text.size());
            }
            if (std::string_view("]}:,").find(letter) == std::string_view::npos) {
                plain.tokens.push_back(at);
            }
            comma = letter == ',' && last != '[' && last != '{' ? at : std::string::npos;
            last = letter;
        }
        at = end;
    }
    return plain;
}

class TreeBuilder : public nlohmann::json_sax<nlohmann::json> {
public:
    TreeBuilder(SourcePtr file, Diagnostics& diagnostics)
        : file_(std::move(file)), plain_(toPlain(file_)), diagnostics_(&diagnostics) {}

    Json build() {
        nlohmann::json::sax_parse(plain_.text, this);
        return std::move(root_);
    }

    bool null() override { return add(Json::Kind::Null, 0); }
    bool boolean(bool value) override { return add(Json::Kind::Bool, value ? 1 : 0); }
    bool number_integer(number_integer_t value) override { return add(Json::Kind::Number, static_cast<double>(value)); }
    bool number_unsigned(number_unsigned_t value) override {
        return add(Json::Kind::Number, static_cast<double>(value));
    }
    bool number_float(number_float_t value, const string_t& /*text*/) override {
        return add(Json::Kind::Number, value);
    }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return open(Json::Kind::Object); }
    bool start_array(std::size_t /*size*/) override { return open(Json::Kind::Array); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool string(string_t& value) override {
        start(Json::Kind::String).text = std::move(value);
        return true;
    }

    bool key(string_t& name) override {
        Json& member = open_.back()->items.emplace_back();
        member.name = std::move(name);
        member.nameOffset = plain_.tokens.at(next_++);
        return true;
    }

    bool parse_error(std::size_t position, const std::string& /*token*/,
                     const nlohmann::json::exception& error) override {
        std::size_t at = std::min(std::max<std::size_t>(position, 1) - 1, plain_.text.size());
        if (next_ < plain_.tokens.size()) {
            at = std::min(at, plain_.tokens[next_]);
        }
        std::string reason = error.what();
        const std::size_t dash = reason.find(" - ");
        reason.erase(0, dash != std::string::npos ? dash + 3 : reason.find("] ") + 2);
        reason = reason.substr(0, reason.find("; last read"));
        reason = reason.substr(0, reason.find("; expected '['"));
        throw InputError({file_, at}, "bad JSON: " + reason,
                         suggestion(std::string_view(plain_.text).substr(at), reason));
    }

private:
    std::string suggestion(std::string_view rest, std::string_view reason) const {
        const auto says = [&](std::string_view words) { return reason.find(words) != std::string_view::npos; };
        if (rest.empty()) {
            return open_.empty() ? "the file is empty"
                                 : fmt::format("the bracket on line {} is never closed", open_.back()->location.line());
        }
        if (rest.starts_with("\u201C") || rest.starts_with("\u201D") || rest.starts_with("\u2018")) {
            return "these are curly quotes; JSON needs straight ones: \"";
        }
        if (rest.starts_with("\u00A0")) {
            return "this is a no-break space; type a plain one";
        }
        if (says("backslash") || says("'\\u'")) {
            return "write a backslash as `\\\\`, or use `/` in paths";
        }
        if (says("invalid string")) {
            return "close the string on its own line; code of several lines is an array of strings";
        }
        if (says("invalid literal") || says("invalid number")) {
            return "keys, text and expressions stand in double quotes, and numbers look like `0.5`";
        }
        return says("expected ':'") ? "a colon follows each key" : "is a comma or a bracket missing, or one too many?";
    }

    Json& start(Json::Kind kind) {
        if (!open_.empty() && open_.back()->is(Json::Kind::Array)) {
            open_.back()->items.emplace_back();
        }
        Json& value = open_.empty() ? root_ : open_.back()->items.back();
        value.kind = kind;
        // Letters that follow a number make one token here and two there, and then fail to parse.
        value.location = {file_, plain_.tokens.at(std::min(next_++, plain_.tokens.size() - 1))};
        return value;
    }

    bool add(Json::Kind kind, double number) {
        start(kind).number = number;
        return true;
    }

    bool open(Json::Kind kind) {
        open_.push_back(&start(kind));
        if (open_.size() >= deepestNesting) {
            throw InputError(open_.back()->location,
                             fmt::format("JSON is nested too deeply: the limit is {}", deepestNesting));
        }
        return true;
    }

    bool close() {
        if (open_.back()->is(Json::Kind::Object)) {
            std::set<std::string> seen;
            std::erase_if(open_.back()->items, [&](const Json& member) {
                const bool repeated = !seen.insert(member.name).second;
                if (repeated) {
                    diagnostics_->error(member.nameLocation(), fmt::format("duplicate key `{}`", member.name),
                                        "remove or rename one of the two");
                }
                return repeated;
            });
        }
        open_.pop_back();
        return true;
    }

    SourcePtr file_;
    PlainJson plain_;
    Diagnostics* diagnostics_;
    std::size_t next_ = 0;
    Json root_;
    std::vector<Json*> open_;
};

}  // namespace

Json parseJson(const SourcePtr& file, Diagnostics& diagnostics) { return TreeBuilder(file, diagnostics).build(); }

}  // namespace kiln::graphs
