#pragma once

#include <tiny_gltf.h>

#include "common/format_error.h"
#include "common/imported_model.h"

namespace kiln::formats {

/// A glTF file that tinygltf has parsed, with checked access to what its numbers point at.
class GltfDocument {
public:
    GltfDocument(std::span<const std::byte> file, const Companions& companions);

    template <class T>
    static const T& item(const std::vector<T>& items, int index, const char* kind) {
        if (index < 0 || static_cast<std::size_t>(index) >= items.size()) {
            throw FormatError(std::string("it refers to ") + kind + " " + std::to_string(index) +
                              ", which does not exist");
        }
        return items[static_cast<std::size_t>(index)];
    }

    /// Any interleaved, normalised or sparse accessor as `width` floats a row. A missing fourth component is 1.
    std::vector<float> floats(int accessor, std::size_t width) const;
    std::vector<std::uint32_t> indices(int accessor) const;

    tinygltf::Model model;  ///< Its images hold their files' bytes.

private:
    template <class T>
    std::vector<T> read(int accessor, std::size_t width) const;
    std::span<const unsigned char> bytesIn(int view, std::size_t offset, std::size_t size) const;
};

}  // namespace kiln::formats
