// `kiln inspect`: reads a cooked asset back through the runtime loader, and describes it or prints it as CSV.
#include <fmt/core.h>

#include "frame_csv.h"
#include "frame_facts.h"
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

/// What has been read back so far.
struct Inspection {
    /// For each asset, an object that holds the facts of each output.
    Json factsByAsset = Json::array();
    std::string text;
};

/// An index that is not given is 0.
std::size_t indexFromOption(const std::optional<int>& given, const char* optionName) {
    const int index = given.value_or(0);
    if (index < 0) {
        throw graphs::InputError({}, fmt::format("{} counts from 0", optionName));
    }
    return static_cast<std::size_t>(index);
}

bool anyOutputHasFrame(const runtime::Asset& asset, std::size_t frame) {
    for (const runtime::Output& output : asset.outputs()) {
        if (frame < output.frames) {
            return true;
        }
    }
    return false;
}

runtime::FramePtr readChosenFrame(const runtime::Asset& asset, const runtime::Output& output,
                                  const InspectArguments& arguments) {
    std::size_t frame = indexFromOption(arguments.frame, "--frame");
    const std::size_t level = indexFromOption(arguments.level, "--lod");

    // A still output of an animated asset looks the same in every frame.
    if (!output.animated && anyOutputHasFrame(asset, frame)) {
        frame = 0;
    }
    return valueOrThrow(asset.frame(output.name, frame, level));
}

const runtime::Table& chosenTable(const runtime::Frame& frame, const InspectArguments& arguments) {
    if (frame.shapes.empty()) {
        return frame.points;
    }

    const std::size_t index = indexFromOption(arguments.shape, "--shape");
    const std::size_t lastIndex = frame.shapes.size() - 1;
    if (index > lastIndex) {
        throw graphs::InputError({}, fmt::format("there is no shape {}; the last is {}", index, lastIndex));
    }

    const runtime::Shape& shape = frame.shapes[index];
    const bool hasVertices = !shape.mesh.vertices.columns.empty();
    if (arguments.instances || !hasVertices) {
        return shape.instances;
    }
    return shape.mesh.vertices;
}

std::vector<runtime::Output> chosenOutputs(const runtime::Asset& asset, const InspectArguments& arguments) {
    const std::vector<std::string> names = graphs::namesIn(asset.outputs());
    if (arguments.output.empty()) {
        if (arguments.csv && names.size() > 1) {
            throw graphs::InputError({}, fmt::format("`{}` has several outputs", asset.name()),
                                     "pick one with --output: " + graphs::listOf(names, "or"));
        }
        return asset.outputs();
    }

    const runtime::Output* output = asset.output(arguments.output);
    if (output == nullptr) {
        throw graphs::InputError({}, fmt::format("`{}` has no output `{}`", asset.name(), arguments.output),
                                 graphs::suggestFrom(arguments.output, names, "outputs"));
    }
    return {*output};
}

void printOutputAsCsv(const runtime::Asset& asset, const runtime::Output& output, const InspectArguments& arguments) {
    const runtime::FramePtr frame = readChosenFrame(asset, output, arguments);
    if (output.cells) {
        printCellsAsCsv(output, *frame);
    } else {
        printTableAsCsv(chosenTable(*frame, arguments));
    }
}

Json readOutputFacts(const runtime::Asset& asset, const runtime::Output& output, const InspectArguments& arguments) {
    if (output.kind == runtime::OutputKind::Image) {
        // An image has no frames, but reading its file still shows that the file is intact.
        valueOrThrow(asset.file(output.levels.at(0).file));
        return Json::object();
    }

    const runtime::FramePtr frame = readChosenFrame(asset, output, arguments);
    return frameFactsOf(output, *frame);
}

void inspectAsset(const CookedAsset& cooked, std::size_t assetIndex, const InspectArguments& arguments,
                  Inspection& inspection) {
    const runtime::Asset asset = loadAsset(cooked);
    inspection.text += fmt::format("{}{}\n  digest {}\n", asset.name(), paramsSuffix(cooked.params), asset.digest());

    for (const runtime::Output& output : chosenOutputs(asset, arguments)) {
        if (arguments.csv) {
            printOutputAsCsv(asset, output, arguments);
        } else {
            const Json facts = readOutputFacts(asset, output, arguments);
            inspection.factsByAsset[assetIndex][output.name] = facts;
            inspection.text += describeOutputWithFacts(output, facts);
        }
    }
}

void printInspectionAsJson(const Report& report, const Inspection& inspection) {
    Json json = reportToJson(report);
    for (std::size_t index = 0; index < inspection.factsByAsset.size(); ++index) {
        Json& outputs = json["assets"][index]["outputs"];
        outputs.merge_patch(inspection.factsByAsset[index]);
    }
    printJson(json);
}

Status runInspect(const InspectArguments& arguments, const CommonOptions& common) {
    if (arguments.csv && common.json) {
        throw UsageError("--csv and --json exclude each other");
    }

    Sources sources;
    Report report;
    cookSelection(arguments.selection, common, CookOptions(), sources, report);
    if (arguments.csv && report.assets.size() > 1) {
        throw UsageError("--csv takes one graph");
    }

    Inspection inspection;
    for (std::size_t index = 0; index < report.assets.size(); ++index) {
        report.runStepIfOk([&] { inspectAsset(report.assets[index], index, arguments, inspection); });
    }

    report.printDiagnostics();
    if (common.json) {
        printInspectionAsJson(report, inspection);
    } else if (report.ok() && !arguments.csv) {
        printResult(inspection.text);
    }
    return report.status;
}

}  // namespace

Command inspectCommand() {
    const auto arguments = std::make_shared<InspectArguments>();
    Command command{.name = "inspect", .help = "Read a cooked asset back through the runtime loader"};
    command.run = [arguments](const CommonOptions& common) { return runInspect(*arguments, common); };

    OptionList& options = command.options;
    arguments->selection.addGraphOptions(options, GraphArgument::Required);
    options.addValue("--output", &arguments->output, "NAME", "Only this output");
    options.addValue("--frame", &arguments->frame, "N", "The frame, from 0");
    options.addValue("--lod", &arguments->level, "N", "The level of detail, from 0");
    options.addFlag("--csv", &arguments->csv,
                    "Print a row for each point or vertex; for a model of instances alone, each instance");
    options.addValue("--shape", &arguments->shape, "N", "With --csv, an instanced shape instead of the model's root");
    options.addFlag("--instances", &arguments->instances, "With --csv, the shape's instances instead of its vertices");
    return command;
}

}  // namespace kiln::cli
