#include "preview/settings.h"

#include "text/suggest.h"

namespace kiln::preview {

namespace port = graphs::port;
using graphs::PortSpec;

const std::vector<PortSpec>& settingPorts() {
    static const std::vector<PortSpec> ports{
        port::integer("width", "Of the whole picture. Default 960, for a sheet 1280 and for an animation 640.")
            .optional()
            .within(16, 8192)
            .in("pixels"),
        port::integer("height", "Default 9/16 of the width, and for a sheet what its cells need.")
            .optional()
            .within(16, 8192)
            .in("pixels"),
        port::integer("samples", "Draws this many times as large and scales down, for finer detail.")
            .byDefault(1)
            .within(1, 4),
        port::integer("frame", "The frame of a PNG. Default: one in which much is going on.").optional().atLeast(0),
        port::integer("lod", "The level of detail.").byDefault(0).atLeast(0),
        PortSpec{"output", graphs::PortType::Text, "Draws only this output."}.optional(),
        PortSpec{"view", graphs::PortType::Text,
                 "`shaded` (the default), `wireframe`, `normals`, `uv`, or the name of any attribute."}
            .optional(),
        port::real("yaw", "Where the camera stands: 0 is on +Z, and 90 on +X.").byDefault(35).in("degrees"),
        port::real("pitch", "How far the camera looks down.").byDefault(24).within(-90, 90).in("degrees"),
        port::real("fov", "The vertical field of view.").byDefault(32).within(1, 150).in("degrees"),
        port::real("zoom", "Above 1, moves closer than the distance that shows everything.")
            .byDefault(1)
            .within(0.01, 1000),
        port::vec3("camera", "The camera's position, in place of `yaw`, `pitch` and `zoom`.")
            .optional()
            .within(-1e9, 1e9),
        port::vec3("target", "What the camera looks at.").optional().within(-1e9, 1e9),
        port::choice("sky", {"auto", "day", "night"}, "`auto` is night if the asset is only things that glow."),
        port::real("sun_yaw", "Where the sun or moon stands. Default: to the camera's left.").optional().in("degrees"),
        port::real("sun_pitch", "How high it stands.").byDefault(38).within(0, 90).in("degrees"),
        port::number("ground", graphs::Type::Bool, "A ground plane. Default: under models.").optional(),
        port::real("ground_height", "Default: 0 if the model is sunk a little below that, else its lowest point.")
            .optional()
            .within(-1e9, 1e9)
            .in("metres"),
        port::color("ground_color", "Of the ground.").byDefault({0.3, 0.28, 0.24, 1}).within(0, 1),
        port::real("exposure", "Each 1 doubles the brightness.").byDefault(0).within(-20, 20),
        port::real("bloom", "How much bright things glow.").byDefault(0.35).within(0, 10),
        port::real("fog", "The distance at which fog hides about two thirds; 0 is none.")
            .byDefault(0)
            .atLeast(0)
            .in("metres"),
        port::real("vignette", "Darkens the corners.").byDefault(0).within(0, 1),
        port::real("scanlines", "Darkens every third row.").byDefault(0).within(0, 1),
        port::real("aberration", "Parts red from blue toward the edges.").byDefault(0).within(0, 1),
    };
    return ports;
}

graphs::Literals readBlock(const graphs::Graph& graph, graphs::Diagnostics& diagnostics) {
    if (!graph.preview || !expectKind(*graph.preview, graphs::Json::Kind::Object, "`preview`", diagnostics)) {
        return {};
    }
    rejectUnknownKeys(*graph.preview, graphs::namesIn(settingPorts()), "key", "`preview`", diagnostics);
    graphs::Literals values = readLiterals(*graph.preview, settingPorts(), diagnostics);
    std::erase_if(values, [&](const auto& value) { return graph.preview->find(value.first) == nullptr; });
    return values;
}

Settings::Settings(const graphs::Literals& given) {
    graphs::Diagnostics none;
    graphs::Literals values = given;
    values.merge(readLiterals({}, settingPorts(), none));
    const auto read = [&]<class Field>(const char* key, Field& field) {
        if (!values.contains(key)) {
            return;
        }
        const graphs::Constant& value = values.at(key);
        if constexpr (std::is_same_v<Field, std::string>) {
            field = value.text;
        } else if constexpr (std::is_assignable_v<Field&, vec3>) {
            field = vec3(value.numbers[0], value.numbers[1], value.numbers[2]);
        } else {
            field = static_cast<typename decltype(std::optional(field))::value_type>(value.numbers[0]);
        }
    };
    view = "shaded";
    read("width", width);
    read("height", height);
    read("samples", samples);
    read("frame", frame);
    read("lod", level);
    read("output", output);
    read("view", view);
    read("yaw", yaw);
    read("pitch", pitch);
    read("fov", fov);
    read("zoom", zoom);
    read("camera", camera);
    read("target", target);
    sunYaw = yaw - 65;
    read("sun_yaw", sunYaw);
    read("sun_pitch", sunPitch);
    read("ground", ground);
    read("ground_height", groundHeight);
    read("ground_color", groundColor);
    read("exposure", exposure);
    read("bloom", bloom);
    read("fog", fog);
    read("vignette", vignette);
    read("scanlines", scanlines);
    read("aberration", aberration);
    if (values.at("sky").text != "auto") {
        night = values.at("sky").text == "night";
    }
}

}  // namespace kiln::preview
