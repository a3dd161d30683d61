// `kiln export`: writes assets in formats that engines and tools open.
#include "exports.h"
#include "pipeline/depfile.h"
#include "requests.h"
#include "text/suggest.h"
#include "variant_folder.h"

namespace kiln::cli {
namespace {

struct ExportArguments {
    Selection selection;
    Depfile depfile;
    std::string format;
    std::string output;
    std::string folder;
    // These two hold the options of the formats, by port name.
    std::map<std::string, bool> formatFlags;
    std::map<std::string, std::string> formatValues;
};

void addExportFormatOptions(OptionList& options, ExportArguments& arguments) {
    for (const graphs::PortSpec& port : exports::optionPorts()) {
        const std::string name = optionNameForKey(port.name);
        if (port.number == Type::Bool) {
            options.addFlag(name, &arguments.formatFlags[port.name], port.doc);
        } else {
            options.addValue(name, &arguments.formatValues[port.name], port.typeName(), port.doc);
        }
    }
}

/// Returns the literal that the command line gives a format's option, or an empty string if it gives none.
std::string givenExportOption(const ExportArguments& arguments, const std::string& portName) {
    if (arguments.formatFlags.contains(portName)) {
        return arguments.formatFlags.at(portName) ? "true" : "";
    }
    return arguments.formatValues.at(portName);
}

/// Throws UsageError if the format or one of its options is wrong.
exports::Request exportRequestFrom(const ExportArguments& arguments) {
    exports::Request request{.format = arguments.format, .output = arguments.output};
    try {
        for (const graphs::PortSpec& port : exports::optionPorts()) {
            const std::string literal = givenExportOption(arguments, port.name);
            if (!literal.empty()) {
                request.options[port.name] = graphs::parseLiteral(literal, port);
            }
        }
        exports::check(request);
    } catch (const graphs::InputError& error) {
        const graphs::Diagnostic& problem = error.diagnostics().all().front();
        std::string message = problem.message;
        if (!problem.suggestion.empty()) {
            message += "; " + problem.suggestion;
        }
        throw UsageError(message);
    }
    return request;
}

Status runExport(const ExportArguments& arguments, const CommonOptions& common) {
    const exports::Request request = exportRequestFrom(arguments);

    Sources sources;
    Report report;
    const Work work = cookSelection(arguments.selection, common, CookOptions(), sources, report);
    if (report.ok()) {
        // An export that fails does not stop the others.
        for (std::size_t index = 0; index < report.assets.size(); ++index) {
            const CookedAsset& asset = report.assets[index];
            const graphs::Graph& graph = *work.requests[index].graph;
            const std::filesystem::path folder = arguments.folder / variantFolderOf(asset);
            report.runStep([&] { writeExport(asset, graph, request, folder, report); });
        }
    }

    arguments.depfile.write(sources.workspace, report);
    report.print(common);
    return report.status;
}

}  // namespace

Command exportCommand() {
    const auto arguments = std::make_shared<ExportArguments>();
    Command command{.name = "export", .help = "Write assets in formats that engines and tools open"};
    command.run = [arguments](const CommonOptions& common) { return runExport(*arguments, common); };

    OptionList& options = command.options;
    arguments->selection.addGraphOptions(options, GraphArgument::Required);
    arguments->selection.addVaryOption(options);
    options.addRequiredValue("--as", &arguments->format, "FORMAT", graphs::listOf(exports::formatNames(), "or"));
    options.addValue("--output", &arguments->output, "NAME", "Only this output; default all that suit the format");
    options.addRequiredValue("-o,--out", &arguments->folder, "DIR", "The files go to DIR/<asset name>/");
    addExportFormatOptions(options, *arguments);
    arguments->depfile.addOptions(options);
    return command;
}

}  // namespace kiln::cli
