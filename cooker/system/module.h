// Heavy libraries slow down every start of a program that links them, so each stays in a module that is loaded when
// it is first needed. A module links nothing of Kiln's: it speaks through a table of functions over plain data.
#pragma once

#include <string>

/// Opens the definition of the one function that a module exports, which returns its table.
#define KILN_MODULE_TABLE extern "C" __attribute__((visibility("default"))) const void* kilnModuleTable()

namespace kiln::system {

/// Returns the module's table of functions. Throws std::runtime_error if the module cannot be loaded.
const void* loadModule(const std::string& name);

/// Loads the module that `Table::name` names, on the first call only.
template <class Table>
const Table& module() {
    static const auto* table = static_cast<const Table*>(loadModule(Table::name));
    return *table;
}

}  // namespace kiln::system
