#include <glm/trigonometric.hpp>

#include "export/flow.h"
#include "export/format.h"
#include "preview/studio.h"
#include "values/array.h"
#include "values/cook_error.h"

namespace kiln::exports {
namespace {

using formats::Pixels8;

/// The side and the light of the graph's own pictures, from far off and with nothing around it.
preview::Settings settingsFor(const Job& job) {
    graphs::Literals values = job.options;
    values.merge(graphs::Literals(job.look));
    preview::Settings settings(values);
    if (const vec3 back = settings.camera.value_or(vec3(0)) - settings.target.value_or(vec3(0)); settings.camera) {
        settings.yaw = job.options.contains("yaw") ? settings.yaw : glm::degrees(std::atan2(back.x, back.z));
        settings.pitch = job.options.contains("pitch")
                             ? settings.pitch
                             : glm::degrees(std::atan2(back.y, glm::length(vec2(back.x, back.z))));
    }
    settings.output = job.stem == job.output().name && job.outputs.size() == 1 ? job.stem : "";
    settings.camera = settings.target = std::nullopt;
    settings.frame.reset();
    settings.view = "shaded";
    settings.ground = false;
    settings.samples = 2;
    settings.fov = 5;
    settings.zoom = 1.08F;
    settings.bloom = settings.fog = settings.vignette = settings.scanlines = settings.aberration = 0;
    return settings;
}

/// Clear texels take the colours next to them, or filtering would darken every edge.
void bleed(Pixels8& sheet) {
    std::vector<bool> isSet(sheet.width * sheet.height);
    std::generate(isSet.begin(), isSet.end(),
                  [&, at = std::size_t{0}]() mutable { return sheet.rgba[4 * at++ + 3] > 0; });
    for (int round = 0; round < 4; ++round) {
        const std::vector<bool> before = isSet;
        for (std::size_t at = 0; at < before.size(); ++at) {
            for (const std::size_t next : {at - 1, at + 1, at - sheet.width, at + sheet.width}) {
                if (!isSet[at] && next < before.size() && before[next]) {
                    std::copy_n(&sheet.rgba[next * 4], 3, &sheet.rgba[at * 4]);
                    isSet[at] = true;
                }
            }
        }
    }
}

Json write(const Job& job) {
    const preview::Settings settings = settingsFor(job);
    const preview::Subject subject({job.asset, 1}, settings);

    const std::size_t stride = (subject.frames() + job.number("cells") - 1) / job.number("cells");
    const std::size_t count = (subject.frames() + stride - 1) / stride;
    const auto columns = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(count))));
    const std::size_t cell = job.number("cell");
    const std::size_t padding = job.number("padding");
    if (cell < 2 * padding + 8) {
        throw CookError("the padding leaves less than 8 pixels of a cell");
    }
    const std::size_t inner = cell - 2 * padding;
    Pixels8 colors{columns * cell, (count + columns - 1) / columns * cell, {}};
    expectMemory(static_cast<double>(colors.width * colors.height) * 32);
    colors.rgba.resize(colors.width * colors.height * 4);

    preview::Studio studio(subject, settings, inner, inner, false);
    std::vector<Pixels8> pictures(count);
    const bool loops = std::ranges::any_of(job.outputs, &runtime::Output::loop);
    const std::size_t span = loops ? subject.frames() : stride * count;  // A loop keeps its period.
    std::ranges::generate(pictures, [&, at = std::size_t{0}]() mutable {
        return studio.cutOut({span * at++ / count, settings.level, 0, ""});
    });
    std::vector<vec2> motion(colors.width * colors.height, vec2(0));
    float range = 1e-3F;
    for (std::size_t index = 0; index < count; ++index) {
        const auto flow = opticalFlow(pictures[index], pictures[index + 1 < count ? index + 1 : loops ? 0 : index]);
        for (std::size_t at = 0; at < inner * inner; ++at) {
            const std::size_t place = (index / columns * cell + padding + at / inner) * colors.width +
                                      index % columns * cell + padding + at % inner;
            std::copy_n(&pictures[index].rgba[at * 4], 4, &colors.rgba[place * 4]);
            motion[place] = flow.pixels[at] / static_cast<float>(cell);
            range = colors.rgba[place * 4 + 3] > 8
                        ? std::max({range, std::abs(motion[place].x), std::abs(motion[place].y)})
                        : range;
        }
    }
    bleed(colors);
    Pixels8 vectors{colors.width, colors.height, {}};
    for (const vec2 move : motion) {
        const glm::ivec2 code = glm::round(glm::clamp(move / range, -1.0F, 1.0F) * 127.0F + 128.0F);
        vectors.rgba.insert(vectors.rgba.end(),
                            {static_cast<std::uint8_t>(code.x), static_cast<std::uint8_t>(code.y), 0, UINT8_MAX});
    }
    job.write(job.stem + ".flipbook.png", formats::encodePng(colors));
    job.write(job.stem + ".motion.png", formats::encodePng(vectors));

    const preview::Camera& camera = studio.camera();
    const float depth = camera.depthOf(studio.centre());
    return {{"frames", count},
            {"fps", subject.fps() * static_cast<double>(count) / static_cast<double>(span)},
            {"columns", columns},
            {"rows", colors.height / cell},
            {"cell", cell},
            {"padding", padding},
            {"alpha", "straight"},
            {"color", job.stem + ".flipbook.png"},
            {"motion", job.stem + ".motion.png"},
            {"motionRange", toJson(vec3(range))[0]},
            {"center", toJson(camera.eye + camera.forward * depth)},
            {"right", toJson(camera.right)},
            {"up", toJson(camera.up)},
            {"size", toJson(vec3(static_cast<float>(cell * settings.samples) * depth / camera.focal))[0]}};
}

}  // namespace

Format flipbookFormat() {
    namespace port = graphs::port;
    return {"flipbook",
            [](const runtime::Output& output) { return output.kind != OutputKind::Image; },
            write,
            {port::integer("cells", "flipbook: at most; a longer timeline is thinned.").byDefault(64).within(2, 4096),
             port::integer("cell", "flipbook: the pixels on each side of a cell, with its padding.")
                 .byDefault(128)
                 .within(16, 2048),
             port::integer("padding", "flipbook: clear pixels inside each edge of a cell.").byDefault(2).within(0, 256),
             port::real("yaw", "flipbook: where the camera stands; default as in previews.").optional(),
             port::real("pitch", "flipbook: how far it looks down.").within(-90, 90).optional()},
            "1 " + formats::pngCodec(),
            true,
            true};
}

}  // namespace kiln::exports
