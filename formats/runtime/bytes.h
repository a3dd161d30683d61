// Little-endian fields, as every binary format of Kiln stores them.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "failure.h"

namespace kiln::runtime {

static_assert(std::endian::native == std::endian::little, "stored columns are handed out without conversion");

using ByteSpan = std::span<const std::byte>;

inline ByteSpan bytesOf(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view textOf(ByteSpan bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

/// Throws a Damaged failure unless the range lies within `bytes`.
inline ByteSpan slice(ByteSpan bytes, std::uint64_t offset, std::uint64_t size) {
    expectIntact(offset <= bytes.size() && size <= bytes.size() - offset, "it ends too early");
    return bytes.subspan(offset, size);
}

class ByteReader {
public:
    explicit ByteReader(ByteSpan bytes) : rest_(bytes) {}

    ByteSpan take(std::size_t size) {
        const ByteSpan taken = slice(rest_, 0, size);
        rest_ = rest_.subspan(size);
        return taken;
    }
    template <class T>
    T read() {
        T value;
        std::memcpy(&value, take(sizeof value).data(), sizeof value);
        return value;
    }
    bool isDone() const { return rest_.empty(); }
    std::string text() { return std::string(textOf(take(read<std::uint32_t>()))); }

private:
    ByteSpan rest_;
};

class ByteWriter {
public:
    void append(ByteSpan bytes) { bytes_.append(textOf(bytes)); }
    template <class T>
    void write(std::type_identity_t<T> value) {
        append(std::as_bytes(std::span(&value, 1)));
    }
    void text(std::string_view text) {
        write<std::uint32_t>(static_cast<std::uint32_t>(text.size()));
        append(bytesOf(text));
    }
    ByteSpan bytes() const { return bytesOf(bytes_); }

private:
    std::string bytes_;
};

}  // namespace kiln::runtime
