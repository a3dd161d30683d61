#pragma once

#include "kiln/runtime/frame.h"

namespace kiln::runtime {

/// Makes the frames between two baked ones, in buffers that it keeps from call to call.
class FrameBlender {
public:
    /// The result has the elements of `from`. One that `to` lacks stays as it is, so nothing blends into a stranger.
    /// It is valid until the next call, and while `from` is.
    const Frame& blend(const Frame& from, const Frame& to, float share);

private:
    void matchById(const Table& from, const Table& to);
    void blendTable(Table& table, const Table& to, float share, bool byId);

    Frame frame_;
    std::vector<std::vector<float>> buffers_;
    std::size_t buffersUsed_ = 0;
    std::vector<std::pair<std::int32_t, std::uint32_t>> rowsById_;
    std::vector<std::uint32_t> partners_;
};

}  // namespace kiln::runtime
