// Each stored struct lists its fields once, in `fields`, for both reading and writing.
#pragma once

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>

#include "decimal.h"
#include "failure.h"
#include "kiln/runtime/output.h"
#include "kiln/runtime/params.h"

namespace kiln::runtime {

using Json = nlohmann::ordered_json;

constexpr auto namesOf(OutputKind /*tag*/) {
    return std::to_array<std::string_view>({"model", "points", "image", "terrain", "field", "volume", "voxels"});
}

template <class Visitor>
void fields(Visitor& visit, Blob& blob) {
    visit("digest", blob.digest);
    visit("bytes", blob.bytes);
    visit("checksum", blob.checksum);
}

template <class T>
Json toJson(const T& value);
template <class T>
void fromJson(const Json& json, T& value);

struct FieldWriter {
    Json object = Json::object();

    template <class T>
    void operator()(const char* key, const T& value) {
        object[key] = toJson(value);
    }
    template <class T>
    void operator()(const char* key, const std::optional<T>& value) {
        if (value) {
            object[key] = toJson(*value);
        }
    }
};

/// Absent keys keep their defaults and unknown ones are skipped, so fields can be added within a format version.
struct FieldReader {
    const Json* object;

    template <class T>
    void operator()(const char* key, T& value) {
        if (object->contains(key)) {
            fromJson(object->at(key), value);
        }
    }
    template <class T>
    void operator()(const char* key, std::optional<T>& value) {
        if (object->contains(key)) {
            fromJson(object->at(key), value.emplace());
        }
    }
};

template <class T>
concept JsonScalar = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

template <class T>
Json toJson(const T& value) {
    if constexpr (std::is_same_v<T, float>) {
        return shortestDecimal(value);
    } else if constexpr (JsonScalar<T>) {
        return value;
    } else if constexpr (std::is_enum_v<T>) {
        return namesOf(value).at(static_cast<std::size_t>(value));
    } else if constexpr (std::is_same_v<T, Param>) {
        return value.numbers.empty() ? Json(value.text) : toJson(value.numbers);
    } else if constexpr (std::is_same_v<T, Params>) {
        Json object = Json::object();
        for (const auto& [name, param] : value) {
            object[name] = toJson(param);
        }
        return object;
    } else if constexpr (std::ranges::range<T>) {
        Json array = Json::array();
        for (const auto& item : value) {
            array.push_back(toJson(item));
        }
        return array;
    } else {
        FieldWriter writer;
        fields(writer, const_cast<T&>(value));  // The writer only reads.
        return std::move(writer.object);
    }
}

template <class T>
void fromJson(const Json& json, T& value) {
    if constexpr (JsonScalar<T>) {
        json.get_to(value);
    } else if constexpr (std::is_enum_v<T>) {
        const auto names = namesOf(value);
        const auto found = std::ranges::find(names, json.get<std::string>());
        if (found == names.end()) {
            throw Failure(ErrorCode::TooNew, "this loader does not know " + json.dump());
        }
        value = static_cast<T>(found - names.begin());
    } else if constexpr (std::is_same_v<T, Param>) {
        json.is_string() ? fromJson(json, value.text) : fromJson(json, value.numbers);
    } else if constexpr (std::is_same_v<T, Params>) {
        for (const auto& item : json.items()) {
            fromJson(item.value(), value[item.key()]);
        }
    } else if constexpr (std::ranges::range<T>) {
        if constexpr (requires { value.resize(0); }) {
            value.resize(json.size());
        }
        for (std::size_t at = 0; at < value.size(); ++at) {
            fromJson(json.at(at), value[at]);
        }
    } else {
        FieldReader reader{&json};
        fields(reader, value);
    }
}

template <class T>
T decodeJson(std::string_view text) {
    try {
        T value{};
        fromJson(Json::parse(text), value);
        return value;
    } catch (const Json::exception&) {
        throw Failure(ErrorCode::Damaged, "its JSON is not as Kiln writes it");
    }
}

template <class T>
std::string encodeJson(const T& value) {
    return toJson(value).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace kiln::runtime
