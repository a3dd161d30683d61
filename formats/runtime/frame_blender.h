// Blends two baked frames, for playing at any frame rate.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "kiln/runtime/frame.h"

namespace kiln::runtime {

/// Makes the frames between two baked ones, in buffers that it keeps from call to call.
class FrameBlender {
public:
    /// Moves the elements of `from` by `fraction` of the way to `to`. An element that `to` lacks stays as it is.
    /// The result is valid until the next call, and only while `from` is.
    const Frame& blend(const Frame& from, const Frame& to, float fraction);

private:
    /// How a row finds the row of the other frame that it blends toward.
    enum class Pairing : std::uint8_t { ById, ByRow };

    struct IdRow {
        std::int32_t id = 0;
        std::uint32_t row = 0;

        auto operator<=>(const IdRow&) const = default;
    };

    void sortTargetsById(const Table& to);
    void pairRowsById(const Table& from, const Table& to);
    std::span<float> copyToBuffer(std::span<const float> values);
    void blendColumn(Column& column, const Column& target, std::size_t rows, float fraction, Pairing pairing);
    void blendTable(Table& table, const Table& to, float fraction, Pairing pairing);

    Frame frame_;
    std::vector<std::vector<float>> buffers_;
    std::size_t buffersUsed_ = 0;
    std::vector<IdRow> targetsById_;
    std::vector<std::uint32_t> targetRows_;  ///< For each row of `from`, the row of `to` that has the same id.
};

}  // namespace kiln::runtime
