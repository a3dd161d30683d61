#include "recipe/material_names.h"

#include "recipe/code.h"

namespace kiln::graphs::recipe {
namespace {

void noteMaterialArgument(const Code& argument, Program& program) {
    if (argument.op != Op::Constant) {
        program.computesMaterials = true;
        return;
    }
    const std::string& name = textOfConstant(argument, program);
    checkMaterial(name, argument.location);
    program.materials.insert(name);
}

/// `usedStrings` collects the string constants that could reach `withMaterial`, which those in a comparison cannot.
void searchForMaterials(const Code& code, Program& program, std::set<std::string>& usedStrings) {
    if (code.op == Op::Builtin && builtins()[code.slot].name == "withMaterial") {
        noteMaterialArgument(code.operands[1], program);
    }

    const bool isComparison = code.op == Op::Equal || code.op == Op::Unequal;
    for (const Code& operand : code.operands) {
        const bool isStringConstant = operand.op == Op::Constant && operand.type.kind == Kind::String;
        if (isStringConstant && !isComparison) {
            usedStrings.insert(textOfConstant(operand, program));
        }
        searchForMaterials(operand, program, usedStrings);
    }
}

bool isValidMaterialName(const std::string& name) {
    try {
        checkMaterial(name, {});
        return true;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

void findMaterialNames(Program& program) {
    std::set<std::string> usedStrings;
    for (const Function& function : program.functions) {
        searchForMaterials(function.body, program, usedStrings);
    }
    for (const Code& global : program.globals) {
        searchForMaterials(global, program, usedStrings);
    }

    // Where a name is not a constant, any string of the program might be that name.
    if (program.computesMaterials) {
        for (const std::string& text : usedStrings) {
            if (isValidMaterialName(text)) {
                program.materials.insert(text);
            }
        }
    }
}

}  // namespace kiln::graphs::recipe
