// Reads every truncation of a pack or a sequence, and every copy of it with one byte changed. Each frame must be
// refused or be right. It is built with the loader's sources under AddressSanitizer and UndefinedBehaviorSanitizer.
//
//   kiln_damage FILE.kseq
//   kiln_damage FILE.kpack ASSET
#include <algorithm>
#include <fstream>
#include <iostream>

#include "kiln/runtime.h"
#include "runtime/failure.h"
#include "runtime/sequence_reader.h"

namespace {

namespace runtime = kiln::runtime;

/// The bytes of each frame that could be read, by its name.
using Frames = std::map<std::string, std::string>;

std::string bytesIn(const runtime::Frame& frame) {
    std::string all;
    const auto add = [&](std::span<const std::byte> bytes) {
        all.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    };
    const auto addTable = [&](const runtime::Table& table) {
        for (const runtime::Column& column : table.columns) {
            all += column.name;
            add(column.bytes);
        }
    };
    addTable(frame.points);
    for (const runtime::Shape& shape : frame.shapes) {
        addTable(shape.mesh.vertices);
        addTable(shape.instances);
        add(shape.mesh.indexBytes);
        add(std::as_bytes(shape.instanceShapes));
    }
    return all;
}

Frames framesOfSequence(const runtime::FileBytes& file) {
    Frames frames;
    static_cast<void>(runtime::guarded([&] {
        runtime::SequenceReader reader(file);
        for (std::size_t index = 0; index < reader.frameCount(); ++index) {
            if (const auto frame = runtime::guarded([&] { return reader.read(index); })) {
                frames[std::to_string(index)] = bytesIn(*frame);
            }
        }
        return true;
    }));
    return frames;
}

Frames framesOfPack(const runtime::FileBytes& file, const std::string& name) {
    const auto library = runtime::Library::openMemory(file);
    const auto asset = library ? library->find(name) : library.error();
    Frames frames;
    for (const runtime::Output& output : asset ? asset->outputs() : std::vector<runtime::Output>()) {
        for (std::size_t index = 0; index < output.frames; ++index) {
            if (const auto frame = asset->frame(output.name, index)) {
                frames[output.name + std::to_string(index)] = bytesIn(**frame);
            }
        }
    }
    return frames;
}

}  // namespace

int main(int count, char** arguments) {
    try {
        std::ifstream stream(count > 1 ? arguments[1] : "", std::ios::binary);
        const std::vector<char> whole(std::istreambuf_iterator<char>(stream), {});
        // Each copy has an allocation of exactly its size, so that any read past its end is caught.
        const auto read = [&](const std::vector<char>& copy) {
            const runtime::FileBytes file{std::as_bytes(std::span(copy)), nullptr};
            return count > 2 ? framesOfPack(file, arguments[2]) : framesOfSequence(file);
        };
        const Frames right = read(whole);
        std::size_t wrong = 0;
        for (std::size_t at = 0; at < whole.size(); ++at) {
            std::vector<char> flipped = whole;
            flipped[at] = static_cast<char>(flipped[at] ^ 1 << at % 8);
            for (const Frames& frames : {read(flipped), read({whole.data(), whole.data() + at})}) {
                wrong += std::ranges::includes(right, frames) ? 0U : 1U;
            }
        }
        std::cout << right.size() << " frames, " << wrong << " wrong readings\n";
        return wrong == 0 && !right.empty() ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << error.what() << "\n";
        return 1;
    }
}
