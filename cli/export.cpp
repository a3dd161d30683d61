// `kiln export`: writes assets in formats that engines and tools open.
#include "progress_bar.h"
#include "report.h"
#include "shared_options.h"

namespace kiln::cli {
namespace {

struct ExportArguments {
    ExportRequest request;
    std::map<std::string, bool> formatFlags;  ///< The options of the formats that take no value, by name.
};

void addExportFormatOptions(OptionList& options, ExportArguments& arguments) {
    for (const OptionReference& option : exportOptions()) {
        const std::string name = optionNameForKey(option.name);
        if (option.isBool) {
            options.addFlag(name, &arguments.formatFlags[option.name], option.doc);
        } else {
            options.addValue(name, &arguments.request.options[option.name], option.type, option.doc);
        }
    }
}

Status runExport(const ExportArguments& arguments, const CommonOptions& common) {
    ExportRequest request = arguments.request;
    for (const auto& [name, isGiven] : arguments.formatFlags) {
        if (isGiven) {
            request.options[name] = "true";
        }
    }

    ProgressBar bar(common);
    const Report report = sessionForOneCall(common).exportAssets(request, bar.control());
    bar.clear();
    return printReport(report, common);
}

}  // namespace

Command exportCommand() {
    const auto arguments = std::make_shared<ExportArguments>();
    Command command{.name = "export", .help = "Write assets in formats that engines and tools open"};
    command.run = [arguments](const CommonOptions& common) { return runExport(*arguments, common); };

    ExportRequest& request = arguments->request;
    OptionList& options = command.options;
    addGraphOptions(options, request.selection, GraphArgument::Required);
    addVaryOption(options, request.selection);
    options.addRequiredValue("--as", &request.format, "FORMAT", describeChoices(exportFormats()));
    options.addValue("--output", &request.output, "NAME", "Only this output; default all that suit the format");
    options.addRequiredValue("-o,--out", &request.folder, "DIR", "The files go to DIR/<asset name>/");
    addExportFormatOptions(options, *arguments);
    addDepfileOptions(options, request.depfile);
    return command;
}

}  // namespace kiln::cli
