// Reads a cooked asset as a game would, linking nothing but the loader:
//
//   read_asset CACHE ASSET [DISTANCE] [NAME=VALUE]...
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>

#include "kiln/runtime.h"

namespace {

namespace runtime = kiln::runtime;

void printError(const runtime::Error& error) { std::cerr << "read_asset: " << error.message << "\n"; }

/// A parameter is a number if all of its text reads as one, and is text otherwise.
runtime::Param parseParam(const std::string& text) {
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    const bool isNumber = !text.empty() && *end == '\0';
    if (isNumber) {
        return number;
    }
    return text;
}

/// An instanced mesh is stored once, but its triangles are drawn once for each placement.
std::size_t countDrawnTriangles(const runtime::Frame& frame) {
    std::size_t triangles = 0;
    runtime::forEachPlacement(frame, [&](const runtime::Placement& placement) {
        const runtime::Shape& shape = frame.shapes[placement.shape];
        triangles += shape.mesh.indexCount() / 3;
    });
    return triangles;
}

/// Reads every frame at the level of detail for the viewer's distance. Returns false if a frame cannot be read.
bool printOutput(const runtime::Asset& asset, const runtime::Output& output, float distance) {
    std::size_t mostPoints = 0;
    std::size_t mostTriangles = 0;
    for (std::size_t frameIndex = 0; frameIndex < output.frames; ++frameIndex) {
        const runtime::Result<runtime::FramePtr> result = asset.modelAt(output.name, distance, frameIndex);
        if (!result) {
            printError(result.error());
            return false;
        }

        const runtime::FramePtr& frame = *result;
        mostPoints = std::max(mostPoints, frame->points.rows);
        mostTriangles = std::max(mostTriangles, countDrawnTriangles(*frame));
    }

    std::cout << output.name << ": level " << output.levelAt(distance) << ", " << output.frames << " frames, up to "
              << mostPoints << " points and " << mostTriangles << " triangles drawn\n";
    return true;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc < 3) {
        std::cerr << "usage: read_asset CACHE ASSET [DISTANCE] [NAME=VALUE]...\n";
        return 2;
    }
    const char* cacheFolder = argv[1];
    const char* assetName = argv[2];

    float distance = 0;
    runtime::Params params;
    for (int index = 3; index < argc; ++index) {
        const std::string argument = argv[index];
        const std::size_t equals = argument.find('=');
        if (equals == std::string::npos) {
            distance = std::strtof(argument.c_str(), nullptr);
        } else {
            const std::string name = argument.substr(0, equals);
            params[name] = parseParam(argument.substr(equals + 1));
        }
    }

    // The loader returns its errors, so each result is tested before it is used.
    const runtime::Result<runtime::Library> library = runtime::Library::open(cacheFolder);
    if (!library) {
        printError(library.error());
        return 1;
    }

    // An asset's name and its parameters together pick one cooked variant.
    const runtime::Result<runtime::Asset> asset = library->find(assetName, params);
    if (!asset) {
        printError(asset.error());
        return 1;
    }

    for (const runtime::Output& output : asset->outputs()) {
        // An image is a file and has no frames.
        if (output.kind == runtime::OutputKind::Image) {
            continue;
        }
        const bool isReadable = printOutput(*asset, output, distance);
        if (!isReadable) {
            return 1;
        }
    }
    return 0;
}
