// The loader throws errors internally, and turns them into results at its public functions.
#pragma once

#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

#include "kiln/runtime/result.h"

namespace kiln::runtime {

/// Carries an error up to the loader's public functions, which return it.
class Failure : public std::runtime_error {
public:
    Failure(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
    ErrorCode code() const { return code_; }

private:
    ErrorCode code_;
};

/// Throws a Damaged failure with the message `problem` unless `intact` is true.
inline void expectIntact(bool intact, const char* problem) {
    if (!intact) {
        throw Failure(ErrorCode::Damaged, problem);
    }
}

/// Returns the result's value, or throws its error as a Failure.
template <class T>
T unwrapped(Result<T> result) {
    if (!result) {
        throw Failure(result.error().code, result.error().message);
    }
    return std::move(*result);
}

/// Runs `body`, and returns its value or the error that it threw.
template <class Body>
auto guarded(const Body& body) -> Result<decltype(body())> {
    try {
        return body();
    } catch (const Failure& failure) {
        return Error{failure.code(), failure.what()};
    } catch (const std::bad_alloc&) {
        return Error{ErrorCode::System, "out of memory"};
    } catch (const std::exception& exception) {
        return Error{ErrorCode::System, exception.what()};
    }
}

}  // namespace kiln::runtime
