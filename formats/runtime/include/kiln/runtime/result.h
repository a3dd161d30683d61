// How the loader's functions return errors.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace kiln::runtime {

enum class ErrorCode : std::uint8_t {
    NotFound,     ///< No such cache, asset, output or variant.
    BadArgument,  ///< A parameter, level or frame that the asset cannot have.
    Damaged,      ///< A stored file is missing, short or fails its checksum. Cooking again mends it.
    TooNew,       ///< Written by a later Kiln.
    System,       ///< Permissions, memory or the disk.
};

struct Error {
    ErrorCode code = ErrorCode::System;
    std::string message;
};

/// A value, or the reason why there is none. Test it before `*` or `->`.
template <class T>
class [[nodiscard]] Result {
public:
    Result(T value) : value_(std::move(value)) {}
    Result(Error error) : error_(std::move(error)) {}

    explicit operator bool() const { return value_.has_value(); }
    T& operator*() { return *value_; }
    const T& operator*() const { return *value_; }
    T* operator->() { return &*value_; }
    const T* operator->() const { return &*value_; }
    const Error& error() const { return error_; }

private:
    std::optional<T> value_;
    Error error_;
};

}  // namespace kiln::runtime
