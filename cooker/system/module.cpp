#include "system/module.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

namespace kiln::system {
namespace {

/// Looks in the `kiln` folder beside the binary that holds this code. Returns null if the module is not there.
void* openModuleBesideBinary(const std::string& file) {
    Dl_info binary{};
    if (dladdr(reinterpret_cast<const void*>(&loadModule), &binary) == 0) {
        return nullptr;
    }
    const std::filesystem::path path = std::filesystem::path(binary.dli_fname).parent_path() / "kiln" / file;
    if (!path.is_absolute() || !std::filesystem::exists(path)) {
        return nullptr;
    }
    return dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
}

}  // namespace

const void* loadModule(const std::string& name) {
    // The program's run path leads to the modules, both where it was built and where it is installed.
    const std::string file = fmt::format("libkiln_{}.so", name);
    void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle == nullptr) {
        // In a host that is built with a sanitizer, the host's run path is searched instead of this library's.
        handle = openModuleBesideBinary(file);
    }

    void* symbol = nullptr;
    if (handle != nullptr) {
        symbol = dlsym(handle, "kilnModuleTable");
    }
    if (symbol == nullptr) {
        throw std::runtime_error(fmt::format("cannot load {}, which is part of Kiln: {}", file, dlerror()));
    }

    using TableGetter = const void* (*)();
    const auto getTable = reinterpret_cast<TableGetter>(symbol);
    return getTable();
}

}  // namespace kiln::system
