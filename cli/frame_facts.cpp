#include "frame_facts.h"

#include <fmt/format.h>

#include "text/suggest.h"

namespace kiln::cli {
namespace {

Json tableFactsOf(const runtime::Table& table) {
    Json facts;
    facts["count"] = table.rows;
    facts["attributes"] = Json::object();
    for (const runtime::Column& column : table.columns) {
        facts["attributes"][column.name] = graphs::nameOf(static_cast<Type>(column.type));
    }
    return facts;
}

Json boundsCornerToJson(const std::array<float, 3>& corner) {
    Json json = Json::array();
    for (const float coordinate : corner) {
        json.push_back(shortestDecimal(coordinate));
    }
    return json;
}

Json cellFactsOf(const runtime::Output& output, const runtime::Frame& frame) {
    Json facts = tableFactsOf(frame.cells);
    facts["bricks"] = frame.bricks.size();
    facts["edge"] = shortestDecimal(output.cells->edge);
    if (output.kind == runtime::OutputKind::Voxels) {
        facts["count"] = runtime::voxelsOf(frame).size();
        facts["size"] = output.cells->size;
    }
    return facts;
}

Json shapeFactsOf(const runtime::Shape& shape) {
    Json facts;
    facts["triangles"] = shape.mesh.indexCount() / 3;
    facts["vertices"] = tableFactsOf(shape.mesh.vertices);
    facts["instances"] = tableFactsOf(shape.instances);
    return facts;
}

/// Gives a line such as "shape 0, 24 vertices: position vec3", or nothing for a table without attributes.
std::string describeTableFacts(const std::string& prefix, const Json& facts, std::string_view pluralNoun) {
    std::vector<std::string> attributes;
    for (const auto& attribute : facts["attributes"].items()) {
        const std::string typeName = attribute.value().get<std::string>();
        attributes.push_back(attribute.key() + " " + typeName);
    }
    if (attributes.empty()) {
        return "";
    }
    return fmt::format("    {}{} {}: {}\n", prefix, facts["count"].dump(), pluralNoun, fmt::join(attributes, ", "));
}

}  // namespace

Json frameFactsOf(const runtime::Output& output, const runtime::Frame& frame) {
    Json facts;
    facts["origin"] = output.origin;
    if (output.bounds) {
        facts["bounds"]["min"] = boundsCornerToJson(output.bounds->min);
        facts["bounds"]["max"] = boundsCornerToJson(output.bounds->max);
    }
    facts["materials"] = graphs::namesIn(output.materials);

    if (output.cells) {
        facts["cells"] = cellFactsOf(output, frame);
    } else if (frame.shapes.empty()) {
        facts["points"] = tableFactsOf(frame.points);
    }
    for (const runtime::Shape& shape : frame.shapes) {
        facts["shapes"].push_back(shapeFactsOf(shape));
    }
    return facts;
}

std::string describeOutputWithFacts(const runtime::Output& output, const Json& facts) {
    std::string text = fmt::format("  {}: {}\n", output.name, describeOutput(output));
    if (facts.contains("bounds")) {
        const Json& bounds = facts["bounds"];
        text += fmt::format("    bounds {} to {}\n", bounds["min"].dump(), bounds["max"].dump());
    }
    if (!output.materials.empty()) {
        const std::vector<std::string> names = graphs::namesIn(output.materials);
        text += fmt::format("    materials: {}\n", fmt::join(names, ", "));
    }
    for (std::size_t index = 1; index < output.levels.size(); ++index) {
        const runtime::Level& level = output.levels[index];
        text += fmt::format("    level {} from {} m: {}, error {:.3g} m\n", index, level.distance,
                            counted(level.triangles, "triangle"), level.error);
    }

    if (facts.contains("cells")) {
        const Json& cells = facts["cells"];
        text += fmt::format("    {} cells of {} m in {} bricks\n", cells["count"].dump(), cells["edge"].dump(),
                            cells["bricks"].dump());
    }
    if (facts.contains("points")) {
        text += describeTableFacts(/*prefix=*/"", facts["points"], "points");
    }
    if (facts.contains("shapes")) {
        const Json& shapes = facts["shapes"];
        for (std::size_t index = 0; index < shapes.size(); ++index) {
            const std::string prefix = fmt::format("shape {}, ", index);
            text += describeTableFacts(prefix, shapes[index]["vertices"], "vertices");
            text += describeTableFacts(prefix, shapes[index]["instances"], "instances");
        }
    }
    return text;
}

}  // namespace kiln::cli
