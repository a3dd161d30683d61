#include "system/module.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

namespace kiln::system {

const void* loadModule(const std::string& name) {
    // The program's run path leads to the modules, both where it was built and where it is installed.
    const std::string file = fmt::format("libkiln_{}.so", name);
    void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    // In a host that is built with a sanitizer, the host's run path is searched instead of this library's.
    if (Dl_info self{}; handle == nullptr && dladdr(reinterpret_cast<const void*>(&loadModule), &self) != 0) {
        const auto beside = std::filesystem::path(self.dli_fname).parent_path() / "kiln" / file;
        if (beside.is_absolute() && std::filesystem::exists(beside)) {
            handle = dlopen(beside.c_str(), RTLD_LAZY | RTLD_LOCAL);
        }
    }
    void* entry = handle != nullptr ? dlsym(handle, "kilnModuleTable") : nullptr;
    if (entry == nullptr) {
        throw std::runtime_error(fmt::format("cannot load {}, which is part of Kiln: {}", file, dlerror()));
    }
    return reinterpret_cast<const void* (*)()>(entry)();
}

}  // namespace kiln::system
