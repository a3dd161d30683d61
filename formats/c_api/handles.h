// What the functions of the C interface share: the objects behind its handles, and the reporting of errors.
#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <new>

#include "kiln/c_api.h"
#include "kiln/runtime.h"

// The caller owns these handles, and each holds one of the loader's objects.

struct kiln_library {
    kiln::runtime::Library held;
};

struct kiln_asset {
    kiln::runtime::Asset held;
};

struct kiln_generator {
    kiln::runtime::Generator held;
};

struct kiln_hold {
    std::shared_ptr<const void> held;
};

namespace kiln::c_api {

// The other handles are borrowed, and each is just the address of the loader's own object.

inline const kiln_output* toHandle(const runtime::Output* output) {
    return reinterpret_cast<const kiln_output*>(output);
}
inline const kiln_frame* toHandle(const runtime::Frame* frame) { return reinterpret_cast<const kiln_frame*>(frame); }
inline const kiln_table* toHandle(const runtime::Table* table) { return reinterpret_cast<const kiln_table*>(table); }
inline const kiln_file* toHandle(const runtime::Blob* file) { return reinterpret_cast<const kiln_file*>(file); }

inline const runtime::Output& fromHandle(const kiln_output* output) {
    return *reinterpret_cast<const runtime::Output*>(output);
}
inline const runtime::Frame& fromHandle(const kiln_frame* frame) {
    return *reinterpret_cast<const runtime::Frame*>(frame);
}
inline const runtime::Table& fromHandle(const kiln_table* table) {
    return *reinterpret_cast<const runtime::Table*>(table);
}
inline const runtime::Blob& fromHandle(const kiln_file* file) { return *reinterpret_cast<const runtime::Blob*>(file); }

/// The most numbers that a `kiln_param` can hold.
constexpr std::size_t mostParamNumbers = 4;

kiln_status statusOf(const runtime::Error& error);
/// Keeps the error's message for `kiln_last_error`, and returns its status.
kiln_status recordError(const runtime::Error& error);

runtime::Params paramsFromC(const kiln_param* params, std::size_t count);
/// Writes six floats: the low corner and then the high one.
void copyBounds(const runtime::Bounds& bounds, float* corners);

/// Returns the status that `body` returns. An exception must not reach C, so it becomes a status too.
template <class Body>
kiln_status catchExceptions(const Body& body) {
    try {
        return body();
    } catch (const std::bad_alloc&) {
        return recordError({runtime::ErrorCode::System, "out of memory"});
    } catch (const std::exception& exception) {
        return recordError({runtime::ErrorCode::System, exception.what()});
    }
}

}  // namespace kiln::c_api
