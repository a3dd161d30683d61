#include "copies.h"
#include "exports.h"
#include "pipeline/depfile.h"
#include "requests.h"
#include "text/suggest.h"

namespace kiln::cli {
namespace {

struct ExportArguments {
    Selection selection;
    Depfile depfile;
    exports::Request request;
    std::string folder;
    std::map<std::string, bool> flags;
    std::map<std::string, std::string> values;

    std::vector<Option> formatOptions() {
        std::vector<Option> options;
        for (const graphs::PortSpec& port : exports::optionPorts()) {
            std::string name = "--" + port.name;
            std::ranges::replace(name, '_', '-');
            options.push_back(port.number == Type::Bool ? Option{name, &flags[port.name], "", port.doc}
                                                        : Option{name, &values[port.name], port.typeName(), port.doc});
        }
        return options;
    }

    exports::Request completeRequest() const {
        exports::Request complete = request;
        try {
            for (const graphs::PortSpec& port : exports::optionPorts()) {
                if (const std::string text = !flags.contains(port.name) ? values.at(port.name)
                                             : flags.at(port.name)      ? "true"
                                                                        : "";
                    !text.empty()) {
                    complete.options[port.name] = parseLiteral(text, port);
                }
            }
            check(complete);
        } catch (const graphs::InputError& error) {
            const graphs::Diagnostic& problem = error.diagnostics().all().front();
            throw UsageError(problem.message + (problem.suggestion.empty() ? "" : "; " + problem.suggestion));
        }
        return complete;
    }
};

Status run(const ExportArguments& arguments, const Common& common) {
    const exports::Request request = arguments.completeRequest();
    Sources sources;
    Report report;
    const Work work = cookSelection(arguments.selection, common, {}, sources, report);
    for (std::size_t at = 0, count = report.ok() ? report.assets.size() : 0; at < count; ++at) {
        report.runStep([&] {
            writeExport(report.assets[at], *work.requests[at].graph, request,
                        arguments.folder / folderOf(report.assets[at]), report);
        });
    }
    arguments.depfile.write(sources.workspace, report);
    report.print(common);
    return report.status;
}

}  // namespace

Command exportCommand() {
    const auto arguments = std::make_shared<ExportArguments>();
    return {
        "export", "Write assets in formats that engines and tools open",
        joined({arguments->selection.options(),
                {arguments->selection.varyOption(),
                 {"--as", &arguments->request.format, "FORMAT", graphs::listOf(exports::formatNames(), "or"), true},
                 {"--output", &arguments->request.output, "NAME", "Only this output; default all that suit the format"},
                 {"-o,--out", &arguments->folder, "DIR", "The files go to DIR/<asset name>/", true}},
                arguments->formatOptions(),
                arguments->depfile.options()}),
        [arguments](const Common& common) { return run(*arguments, common); }};
}

}  // namespace kiln::cli
