#include "expression/tape.h"

#include <algorithm>
#include <bit>

namespace kiln::graphs {
namespace {

template <class T>
std::uint32_t intern(std::vector<T>& items, const T& item) {
    const auto index = static_cast<std::uint32_t>(std::ranges::find(items, item) - items.begin());
    if (index == items.size()) {
        items.push_back(item);
    }
    return index;
}

}  // namespace

Reg TapeBuilder::emit(Op op, std::initializer_list<Reg> arguments, std::uint32_t immediate) {
    Instruction instruction{op, static_cast<std::uint8_t>(arguments.size()), immediate, {}};
    std::ranges::copy(arguments, instruction.arguments.begin());
    ++emitted_;
    const auto [known, isNew] = known_.try_emplace(instruction, static_cast<Reg>(size()));
    if (isNew) {
        tape_.instructions.push_back(instruction);
    }
    return known->second;
}

Reg TapeBuilder::real(float value) { return emit(Op::Constant, {}, std::bit_cast<std::uint32_t>(value)); }
Reg TapeBuilder::integer(std::int32_t value) { return emit(Op::Constant, {}, static_cast<std::uint32_t>(value)); }
Reg TapeBuilder::load(const Slot& slot) { return emit(Op::Load, {}, intern(tape_.slots, slot)); }

Reg TapeBuilder::read(const NodeRead& read, std::initializer_list<Reg> arguments) {
    return emit(Op::ReadNode, arguments, intern(tape_.reads, read));
}

}  // namespace kiln::graphs
