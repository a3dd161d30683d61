#include "system/module.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

#include "system/process.h"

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

/// In a build folder a module is built when it is first needed, by a script that is never installed.
/// Returns whether there is such a script.
bool buildModuleIfPossible(const std::string& name) {
    const std::filesystem::path script = thisProgram().parent_path() / "build_module";
    if (!std::filesystem::exists(script)) {
        return false;
    }
    fmt::print(stderr, "kiln: building the module `{}`, which is needed for the first time\n", name);
    const Finished build = runProgram({"sh", script.string(), name});
    if (build.status != 0) {
        throw std::runtime_error(fmt::format("cannot build the module `{}`:\n{}", name, build.output));
    }
    return true;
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
    if (handle == nullptr && buildModuleIfPossible(name)) {
        handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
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
