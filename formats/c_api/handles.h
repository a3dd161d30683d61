#pragma once

#include "kiln/c_api.h"
#include "kiln/runtime.h"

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

// A borrowed handle is the address of the loader's own object.
inline const kiln_output* lend(const runtime::Output* output) { return reinterpret_cast<const kiln_output*>(output); }
inline const kiln_frame* lend(const runtime::Frame* frame) { return reinterpret_cast<const kiln_frame*>(frame); }
inline const kiln_table* lend(const runtime::Table* table) { return reinterpret_cast<const kiln_table*>(table); }
inline const kiln_file* lend(const runtime::Blob* file) { return reinterpret_cast<const kiln_file*>(file); }
inline const runtime::Output& own(const kiln_output* output) {
    return *reinterpret_cast<const runtime::Output*>(output);
}
inline const runtime::Frame& own(const kiln_frame* frame) { return *reinterpret_cast<const runtime::Frame*>(frame); }
inline const runtime::Table& own(const kiln_table* table) { return *reinterpret_cast<const runtime::Table*>(table); }
inline const runtime::Blob& own(const kiln_file* file) { return *reinterpret_cast<const runtime::Blob*>(file); }

inline kiln_status statusOf(const runtime::Error& error) {
    return static_cast<kiln_status>(static_cast<int>(error.code) + 1);
}
/// Notes the error for `kiln_last_error`.
kiln_status fail(const runtime::Error& error);
runtime::Params paramsOf(const kiln_param* params, std::size_t count);
void copyBounds(const runtime::Bounds& bounds, float* corners);

/// Gives `use` the value that `get` returns, and lets no exception reach C.
template <class Get, class Use>
kiln_status deliver(const Get& get, const Use& use) {
    try {
        auto result = get();
        if (!result) {
            return fail(result.error());
        }
        use(*result);
        return KILN_OK;
    } catch (const std::bad_alloc&) {
        return fail({runtime::ErrorCode::System, "out of memory"});
    } catch (const std::exception& exception) {
        return fail({runtime::ErrorCode::System, exception.what()});
    }
}

}  // namespace kiln::c_api
