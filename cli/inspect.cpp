#include <fmt/format.h>

#include "json_output.h"
#include "requests.h"
#include "text/suggest.h"

namespace kiln::cli {
namespace {

struct InspectArguments {
    Selection selection;
    std::string output;
    std::optional<int> frame;
    std::optional<int> level;
    std::optional<int> shape;
    bool instances = false;
    bool csv = false;
};

std::size_t indexFrom(const std::optional<int>& given, const char* flag) {
    if (given.value_or(0) < 0) {
        throw graphs::InputError({}, fmt::format("{} counts from 0", flag));
    }
    return static_cast<std::size_t>(given.value_or(0));
}

/// A still layer of an animated asset looks the same in every frame.
runtime::FramePtr frameOf(const runtime::Asset& asset, const runtime::Output& output,
                          const InspectArguments& arguments) {
    const std::size_t frame = indexFrom(arguments.frame, "--frame");
    const bool assetHasIt =
        std::ranges::any_of(asset.outputs(), [&](const runtime::Output& layer) { return frame < layer.frames; });
    return expect(
        asset.frame(output.name, !output.animated && assetHasIt ? 0 : frame, indexFrom(arguments.level, "--lod")));
}

const runtime::Table& tableOf(const runtime::Frame& frame, const InspectArguments& arguments) {
    if (frame.shapes.empty()) {
        return frame.points;
    }
    const std::size_t index = indexFrom(arguments.shape, "--shape");
    if (index >= frame.shapes.size()) {
        throw graphs::InputError({},
                                 fmt::format("there is no shape {}; the last is {}", index, frame.shapes.size() - 1));
    }
    const runtime::Shape& shape = frame.shapes[index];
    return arguments.instances || shape.mesh.vertices.columns.empty() ? shape.instances : shape.mesh.vertices;
}

void printCsv(const runtime::Table& table) {
    fmt::memory_buffer text;
    const auto out = std::back_inserter(text);
    const auto endRow = [&] {
        text[text.size() - 1] = '\n';
        printResult({text.data(), text.size()});
        text.clear();
    };
    for (const runtime::Column& column : table.columns) {
        for (std::size_t component = 0, width = componentCount(column.type); component < width; ++component) {
            fmt::format_to(out, "{}{},", column.name, width > 1 ? std::string{'.', "xyzw"[component]} : "");
        }
    }
    fmt::format_to(out, "{}", table.columns.empty() ? "position.x,position.y,position.z," : "");
    endRow();
    for (std::size_t row = 0; row < table.rows; ++row) {
        for (const runtime::Column& column : table.columns) {
            const std::size_t width = componentCount(column.type);
            if (holdsFloats(column.type)) {
                fmt::format_to(out, "{},", fmt::join(column.floats().subspan(row * width, width), ","));
            } else {
                fmt::format_to(out, "{},", column.ints()[row]);
            }
        }
        endRow();
    }
}

/// The cells of a volume's bricks, or the voxels that are not empty, each with its centre.
void printCells(const runtime::Output& output, const runtime::Frame& frame) {
    const runtime::Cells& cells = output.cells.value();
    std::vector<float> positions;
    std::vector<std::int32_t> slots;
    for (std::size_t row = 0; row < frame.bricks.size() * runtime::brickCells; ++row) {
        if (!frame.slots.empty() && frame.slots[row] == 0) {
            continue;
        }
        const runtime::Cell cell =
            runtime::cellOfBrick(frame.bricks[row / runtime::brickCells], row % runtime::brickCells);
        std::ranges::transform(cell, cells.corner, std::back_inserter(positions), [&](std::int32_t step, float corner) {
            return corner + (static_cast<float>(step) + 0.5F) * cells.edge;
        });
        slots.push_back(frame.slots.empty() ? 0 : frame.slots[row]);
    }
    runtime::Table table{slots.size(), frame.cells.columns};
    table.columns.insert(table.columns.begin(),
                         {"position", runtime::ColumnType::Vec3, std::as_bytes(std::span(positions))});
    if (output.kind == runtime::OutputKind::Voxels) {
        table.columns.push_back({"slot", runtime::ColumnType::Int, std::as_bytes(std::span(slots))});
    }
    printCsv(table);
}

Json describeTable(const runtime::Table& table) {
    Json attributes = Json::object();
    for (const runtime::Column& column : table.columns) {
        attributes[column.name] = graphs::nameOf(static_cast<Type>(column.type));
    }
    return {{"count", table.rows}, {"attributes", attributes}};
}

/// What the loader returns for one output.
Json describeLoaded(const runtime::Asset& asset, const runtime::Output& output, const InspectArguments& arguments) {
    Json json = Json::object();
    if (output.kind == runtime::OutputKind::Image) {
        expect(asset.file(output.levels.at(0).file));
        return json;
    }
    const runtime::FramePtr frame = frameOf(asset, output, arguments);
    json["origin"] = output.origin;
    for (std::size_t axis = 0; output.bounds && axis < 3; ++axis) {
        json["bounds"]["min"].push_back(decimal(output.bounds->min.at(axis)));
        json["bounds"]["max"].push_back(decimal(output.bounds->max.at(axis)));
    }
    json["materials"] = graphs::namesIn(output.materials);
    if (output.cells) {
        json["cells"] = describeTable(frame->cells);
        json["cells"].update({{"bricks", frame->bricks.size()}, {"edge", decimal(output.cells->edge)}});
        if (output.kind == runtime::OutputKind::Voxels) {
            json["cells"].update({{"count", runtime::voxelsOf(*frame).size()}, {"size", output.cells->size}});
        }
    } else if (frame->shapes.empty()) {
        json["points"] = describeTable(frame->points);
    }
    for (const runtime::Shape& shape : frame->shapes) {
        json["shapes"].push_back({{"triangles", shape.mesh.indexCount() / 3},
                                  {"vertices", describeTable(shape.mesh.vertices)},
                                  {"instances", describeTable(shape.instances)}});
    }
    return json;
}

std::string tableLine(const std::string& lead, const Json& table, std::string_view plural) {
    std::vector<std::string> attributes;
    for (const auto& attribute : table["attributes"].items()) {
        attributes.push_back(attribute.key() + " " + attribute.value().get<std::string>());
    }
    return attributes.empty()
               ? ""
               : fmt::format("    {}{} {}: {}\n", lead, table["count"].dump(), plural, fmt::join(attributes, ", "));
}

std::string asText(const runtime::Output& output, const Json& loaded) {
    std::string text = fmt::format("  {}: {}\n", output.name, describe(output));
    if (loaded.contains("bounds")) {
        text += fmt::format("    bounds {} to {}\n", loaded["bounds"]["min"].dump(), loaded["bounds"]["max"].dump());
    }
    if (!output.materials.empty()) {
        text += fmt::format("    materials: {}\n", fmt::join(graphs::namesIn(output.materials), ", "));
    }
    for (std::size_t index = 1; index < output.levels.size(); ++index) {
        const runtime::Level& level = output.levels[index];
        text += fmt::format("    level {} from {} m: {}, error {:.3g} m\n", index, level.distance,
                            counted(level.triangles, "triangle"), level.error);
    }
    text += loaded.contains("cells")
                ? fmt::format("    {} cells of {} m in {} bricks\n", loaded["cells"]["count"].dump(),
                              loaded["cells"]["edge"].dump(), loaded["cells"]["bricks"].dump())
                : "";
    text += loaded.contains("points") ? tableLine("", loaded["points"], "points") : "";
    for (std::size_t index = 0; loaded.contains("shapes") && index < loaded["shapes"].size(); ++index) {
        const std::string lead = fmt::format("shape {}, ", index);
        text += tableLine(lead, loaded["shapes"][index]["vertices"], "vertices") +
                tableLine(lead, loaded["shapes"][index]["instances"], "instances");
    }
    return text;
}

std::vector<runtime::Output> chosenOutputs(const runtime::Asset& asset, const InspectArguments& arguments) {
    const std::vector<std::string> names = graphs::namesIn(asset.outputs());
    if (arguments.output.empty() && arguments.csv && names.size() > 1) {
        throw graphs::InputError({}, fmt::format("`{}` has several outputs", asset.name()),
                                 "pick one with --output: " + graphs::listOf(names, "or"));
    }
    if (!arguments.output.empty() && asset.output(arguments.output) == nullptr) {
        throw graphs::InputError({}, fmt::format("`{}` has no output `{}`", asset.name(), arguments.output),
                                 graphs::suggestFrom(arguments.output, names, "outputs"));
    }
    return arguments.output.empty() ? asset.outputs() : std::vector{*asset.output(arguments.output)};
}

Status run(const InspectArguments& arguments, const Common& common) {
    if (arguments.csv && common.json) {
        throw UsageError("--csv and --json exclude each other");
    }
    Sources sources;
    Report report;
    cookSelection(arguments.selection, common, {}, sources, report);
    if (arguments.csv && report.assets.size() > 1) {
        throw UsageError("--csv takes one graph");
    }
    Json loadedAssets = Json::array();
    std::string text;
    for (std::size_t index = 0; report.ok() && index < report.assets.size(); ++index) {
        report.runStep([&] {
            const runtime::Asset asset = load(report.assets[index]);
            text +=
                fmt::format("{}{}\n  digest {}\n", asset.name(), describe(report.assets[index].params), asset.digest());
            for (const runtime::Output& output : chosenOutputs(asset, arguments)) {
                if (arguments.csv) {
                    const runtime::FramePtr frame = frameOf(asset, output, arguments);
                    output.cells ? printCells(output, *frame) : printCsv(tableOf(*frame, arguments));
                } else {
                    text += asText(output, loadedAssets[index][output.name] = describeLoaded(asset, output, arguments));
                }
            }
        });
    }
    report.printDiagnostics();
    if (common.json) {
        Json json = toJson(report);
        for (std::size_t index = 0; index < loadedAssets.size(); ++index) {
            json["assets"][index]["outputs"].merge_patch(loadedAssets[index]);
        }
        printResult(printed(json));
    } else if (report.ok() && !arguments.csv) {
        printResult(text);
    }
    return report.status;
}

}  // namespace

Command inspectCommand() {
    const auto arguments = std::make_shared<InspectArguments>();
    std::vector<Option> options = arguments->selection.options();
    options.insert(
        options.end(),
        {{"--output", &arguments->output, "NAME", "Only this output"},
         {"--frame", &arguments->frame, "N", "The frame, from 0"},
         {"--lod", &arguments->level, "N", "The level of detail, from 0"},
         {"--csv", &arguments->csv, "",
          "Print a row for each point or vertex; for a model of instances alone, each instance"},
         {"--shape", &arguments->shape, "N", "With --csv, an instanced shape instead of the model's root"},
         {"--instances", &arguments->instances, "", "With --csv, the shape's instances instead of its vertices"}});
    return {"inspect", "Read a cooked asset back through the runtime loader", options,
            [arguments](const Common& common) { return run(*arguments, common); }};
}

}  // namespace kiln::cli
