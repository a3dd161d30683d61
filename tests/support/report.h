#pragma once

#include <nlohmann/json.hpp>

#include "support/project.h"

namespace kiln::test {

using Json = nlohmann::json;

/// What the program prints with `--json`. It must succeed.
inline Json report(const Project& project, const std::string& arguments) {
    const Run run = project.kiln(arguments + " --json");
    REQUIRE_MESSAGE(run.status == 0, run.err);
    return Json::parse(run.out);
}

inline Json glbJson(const runtime::Asset& asset, std::size_t level = 0) {
    const auto file = asset.file(asset.outputs().front().levels.at(level).file);
    const auto* text = reinterpret_cast<const char*>(file->bytes.data());
    std::uint32_t size = 0;
    std::memcpy(&size, text + 12, 4);
    return Json::parse(text + 20, text + 20 + size);
}

inline std::string example(const std::string& name) {
    return test::quoted(sourcePath("tests/examples/" + name + ".procGraph"));
}

}  // namespace kiln::test
