// Reads a cooked asset as a game would, linking nothing but the loader:
//
//   read_asset CACHE ASSET [DISTANCE] [NAME=VALUE]...
#include <cstdlib>
#include <iostream>

#include "kiln/runtime.h"

namespace {

namespace runtime = kiln::runtime;

int fail(const runtime::Error& error) {
    std::cerr << "read_asset: " << error.message << "\n";
    return 1;
}

runtime::Param paramFrom(const std::string& text) {
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    return !text.empty() && *end == '\0' ? runtime::Param(number) : runtime::Param(text);
}

int show(const runtime::Asset& asset, const runtime::Output& output, float distance) {
    std::size_t mostPoints = 0;
    std::size_t mostTriangles = 0;
    for (std::size_t index = 0; index < output.frames; ++index) {
        const auto read = asset.modelAt(output.name, distance, index);
        if (!read) {
            return fail(read.error());
        }
        const runtime::Frame& frame = **read;
        std::size_t triangles = 0;
        runtime::forEachPlacement(frame, [&](const runtime::Placement& copy) {
            triangles += frame.shapes[copy.shape].mesh.indexCount() / 3;
        });
        mostPoints = std::max(mostPoints, frame.points.rows);
        mostTriangles = std::max(mostTriangles, triangles);
    }
    std::cout << output.name << ": level " << output.levelAt(distance) << ", " << output.frames << " frames, up to "
              << mostPoints << " points and " << mostTriangles << " triangles drawn\n";
    return 0;
}

}  // namespace

int main(int count, char** arguments) {
    if (count < 3) {
        std::cerr << "usage: read_asset CACHE ASSET [DISTANCE] [NAME=VALUE]...\n";
        return 2;
    }
    float distance = 0;
    runtime::Params params;
    for (const std::string& word : std::vector<std::string>(arguments + 3, arguments + count)) {
        if (const std::size_t equals = word.find('='); equals != std::string::npos) {
            params[word.substr(0, equals)] = paramFrom(word.substr(equals + 1));
        } else {
            distance = std::strtof(word.c_str(), nullptr);
        }
    }

    const auto library = runtime::Library::open(arguments[1]);
    if (!library) {
        return fail(library.error());
    }
    const auto asset = library->find(arguments[2], params);
    if (!asset) {
        return fail(asset.error());
    }
    for (const runtime::Output& output : asset->outputs()) {
        if (output.kind != runtime::OutputKind::Image && show(*asset, output, distance) != 0) {
            return 1;
        }
    }
    return 0;
}
