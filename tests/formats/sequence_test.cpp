#include <bit>
#include <random>

#include "runtime/sequence_reader.h"
#include "sequence/sequence_writer.h"
#include "support/project.h"

namespace kiln::test {
namespace {

struct Cloud {
    std::vector<std::uint32_t> ids;
    std::vector<std::uint32_t> heights;
};

/// Points that come, go, change places and now and then leave the range that can be quantised.
std::vector<Cloud> clouds(std::size_t frames, std::uint32_t most) {
    std::mt19937 random(7);
    std::vector<Cloud> all(frames);
    for (std::size_t frame = 0; frame < frames; ++frame) {
        Cloud& cloud = all[frame];
        for (std::uint32_t id = 0; id < most && frame != 9; ++id) {
            if (frame % 8 < 4 || random() % 9 != 0) {
                cloud.ids.push_back(id * 3);
            }
        }
        if (frame % 7 == 6) {
            std::ranges::shuffle(cloud.ids, random);
        }
        for (const std::uint32_t id : cloud.ids) {
            cloud.heights.push_back(std::bit_cast<std::uint32_t>(
                std::sin(static_cast<float>(id) + static_cast<float>(frame) / 50) * (frame == 12 ? 1e8F : 3)));
        }
    }
    return all;
}

std::string encode(const std::vector<Cloud>& frames) {
    std::string file;
    formats::SequenceWriter writer([&](runtime::ByteSpan bytes) { file += runtime::textOf(bytes); },
                                   [](std::size_t count, const auto& body) {
                                       while (count > 0) {
                                           body(--count);
                                       }
                                   });
    for (const Cloud& cloud : frames) {
        writer.addPoints({cloud.ids.size(),
                          {{"exact", runtime::ColumnType::Float, {cloud.heights.data()}},
                           {"id", runtime::ColumnType::Int, {cloud.ids.data()}},
                           {"rough", runtime::ColumnType::Float, {cloud.heights.data()}, 0.001F}}});
    }
    writer.finish();
    return file;
}

bool matches(const runtime::Frame& frame, const Cloud& cloud) {
    const auto isNear = [](float decoded, std::uint32_t bits) {
        return std::abs(decoded - std::bit_cast<float>(bits)) <= 0.001F;
    };
    return std::ranges::equal(frame.points.find("id")->bytes, std::as_bytes(std::span(cloud.ids))) &&
           std::ranges::equal(frame.points.find("exact")->bytes, std::as_bytes(std::span(cloud.heights))) &&
           std::ranges::equal(frame.points.floats("rough"), cloud.heights, isNear);
}

/// Whether every frame is either refused or right.
bool neverLies(const std::string& file, const std::vector<Cloud>& frames) {
    try {
        runtime::SequenceReader reader({runtime::bytesOf(file), nullptr});
        return std::ranges::all_of(frames, [&](const Cloud& cloud) {
            return matches(reader.read(static_cast<std::size_t>(&cloud - frames.data())), cloud);
        });
    } catch (const runtime::Failure&) {
        return true;
    }
}

}  // namespace

TEST_CASE("frames come back within their precision, in order or by seeking") {
    for (const std::uint32_t size : {1U, 33U, 5001U}) {
        const std::vector<Cloud> frames = clouds(70, size);
        const std::string file = encode(frames);
        runtime::SequenceReader reader({runtime::bytesOf(file), nullptr});
        REQUIRE(reader.frameCount() == 70);
        for (const std::size_t stride : {1U, 27U, 69U}) {
            for (std::size_t step = 0; step < 70; ++step) {
                CHECK(matches(reader.read(step * stride % 70), frames[step * stride % 70]));
            }
        }
    }
}

TEST_CASE("every truncation and every flipped byte gives an error or the right data") {
    const std::vector<Cloud> frames = clouds(6, 12);
    const std::string file = encode(frames);
    for (std::size_t at = 0; at < file.size(); ++at) {
        std::string flipped = file;
        flipped[at] ^= 0x10;
        CHECK(neverLies(flipped, frames));
        CHECK_THROWS_AS(runtime::SequenceReader({runtime::bytesOf(file).first(at), nullptr}), runtime::Failure);
    }
}

TEST_CASE("a frame is refused if it is larger than the host allows") {
    const std::string file = encode(clouds(2, 5000));
    const auto readWithin = [&](std::size_t bytes) {
        return runtime::SequenceReader({runtime::bytesOf(file), nullptr}, bytes).read(1);
    };
    CHECK(readWithin(60'000).points.rows == 5000);
    CHECK_THROWS_WITH(readWithin(59'999), "a frame is larger than the 59999 bytes of `LibraryOptions::largestFrame`");
}

TEST_CASE("what does not change is stored once") {
    const Cloud still = clouds(1, 5000)[0];
    CHECK(encode(std::vector(200, still)).size() < encode({still}).size() + std::size_t{200} * 30);
}

}  // namespace kiln::test
