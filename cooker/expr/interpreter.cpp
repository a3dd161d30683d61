#include "expr/interpreter.h"

#include <numeric>

#include "expr/kernels.h"
#include "math/parallel.h"

namespace kiln {
namespace {

using graphs::Instruction;
using graphs::Op;
using graphs::Reg;

constexpr std::size_t blockSize = 256;
constexpr std::size_t unused = 0;
constexpr std::size_t untilTheEnd = SIZE_MAX;

/// Where a register's values are while a block runs.
struct Home {
    const std::uint32_t* column = nullptr;  ///< An input or a result, which is read in place.
    std::uint32_t* result = nullptr;
    bool uniform = false;
    std::size_t scratch = 0;
};

struct alignas(64) Vector {
    std::array<std::uint32_t, widestVector * vectorsAtOnce> words;
};

class Run {
public:
    Run(const graphs::Tape& tape, std::span<const Reg> results, const TapeInputs& inputs)
        : instructions_(tape.instructions),
          inputs_(&inputs),
          homes_(instructions_.size()),
          uniforms_(instructions_.size()) {
        std::vector<std::size_t> lastUse(instructions_.size(), unused);
        for (const Reg result : results) {
            lastUse[result] = untilTheEnd;
        }
        for (std::size_t at = instructions_.size(); at-- > 0;) {
            for (const Reg argument : lastUse[at] != unused ? argumentsOf(at) : std::span<const Reg>()) {
                lastUse[argument] = std::max(lastUse[argument], at);
            }
        }
        std::vector<std::size_t> vacant;
        for (Reg at = 0; at < instructions_.size(); ++at) {
            if (lastUse[at] == unused || settle(at)) {
                continue;
            }
            for (const Reg argument : argumentsOf(at)) {
                if (isScratch(argument) && lastUse[argument] == at) {
                    vacant.push_back(homes_[argument].scratch);
                    lastUse[argument] = unused;
                }
            }
            if (vacant.empty()) {
                vacant.push_back(scratchCount_++);
            }
            homes_[at].scratch = vacant.back();
            vacant.pop_back();
            steps_.emplace_back(at, kernelFor(instructions_[at].op));
        }
    }

    std::vector<Words> compute(std::span<const Reg> results) {
        std::vector<Words> outputs;
        for (const Reg result : results) {
            Home& home = homes_[result];
            if (home.result != nullptr) {
                outputs.push_back(
                    outputs[static_cast<std::size_t>(std::ranges::find(results, result) - results.begin())]);
            } else if (home.column != nullptr) {
                outputs.push_back(std::get<Words>(inputs_->slots[instructions_[result].immediate]));
            } else if (home.uniform) {
                outputs.emplace_back(inputs_->count, uniforms_[result].words[0]);
            } else {
                home.column = home.result = outputs.emplace_back(inputs_->count).edit();
            }
        }
        const std::size_t grain = blockSize * (inputs_->readers.empty() && steps_.size() < 200 ? 16 : 2);
        parallelRanges(steps_.empty() ? 0 : inputs_->count, grain, [&](std::size_t first, std::size_t last) {
            thread_local std::vector<Vector> storage;
            storage.resize(std::max(storage.size(), scratchCount_ * blockSize / Vector().words.size()));
            auto* scratch = reinterpret_cast<std::uint32_t*>(storage.data());
            for (; first < last; first += blockSize) {
                const std::size_t count = std::min(blockSize, last - first);
                for (const auto& [reg, kernel] : steps_) {
                    const Home& home = homes_[reg];
                    execute(reg, kernel, first, count, scratch,
                            home.result != nullptr ? home.result + first : scratch + home.scratch * blockSize);
                }
            }
        });
        return outputs;
    }

private:
    std::span<const Reg> argumentsOf(std::size_t at) const {
        return std::span(instructions_[at].arguments).first(instructions_[at].argumentCount);
    }
    bool isScratch(Reg reg) const { return !homes_[reg].uniform && homes_[reg].column == nullptr; }

    /// Deals with an instruction that needs no work for each element, and says whether this is one.
    bool settle(Reg at) {
        const Instruction& instruction = instructions_[at];
        auto& words = uniforms_[at].words;
        if (instruction.op == Op::Load) {
            const SlotValue& slot = inputs_->slots[instruction.immediate];
            if (!std::holds_alternative<std::uint32_t>(slot)) {
                homes_[at].column = std::holds_alternative<Words>(slot) ? std::get<Words>(slot).data() : nullptr;
                return homes_[at].column != nullptr;
            }
            words[0] = std::get<std::uint32_t>(slot);
        } else if (instruction.op == Op::Constant) {
            words[0] = instruction.immediate;
        } else if (std::ranges::all_of(argumentsOf(at), [&](Reg argument) { return homes_[argument].uniform; })) {
            execute(at, kernelFor(instruction.op), 0, 1, nullptr, words.data());
        } else {
            return false;
        }
        words.fill(words[0]);
        homes_[at].uniform = true;
        return true;
    }

    void execute(Reg reg, Kernel kernel, std::size_t first, std::size_t count, const std::uint32_t* scratch,
                 std::uint32_t* out) const {
        const Instruction& instruction = instructions_[reg];
        KernelInputs inputs;
        for (std::size_t at = 0; at < instruction.argumentCount; ++at) {
            const Reg argument = instruction.arguments[at];
            const Home& home = homes_[argument];
            inputs[at] = home.uniform ? KernelInput{uniforms_[argument].words.data(), 0}
                                      : KernelInput{home.column != nullptr ? home.column + first
                                                                           : scratch + home.scratch * blockSize,
                                                    SIZE_MAX};
        }
        if (kernel != nullptr) {
            kernel(inputs, instruction.immediate, count, out);
        } else if (instruction.op == Op::Load) {
            std::iota(out, out + count, static_cast<std::uint32_t>(first));
        } else {
            for (std::size_t element = 0; element < count; ++element) {
                std::array<std::uint32_t, 4> arguments{};
                for (std::size_t at = 0; at < instruction.argumentCount; ++at) {
                    arguments[at] = inputs[at][element];
                }
                out[element] = inputs_->readers[instruction.immediate](arguments);
            }
        }
    }

    std::span<const Instruction> instructions_;
    const TapeInputs* inputs_;
    std::vector<Home> homes_;
    std::vector<Vector> uniforms_;
    std::vector<std::pair<Reg, Kernel>> steps_;
    std::size_t scratchCount_ = 0;
};

}  // namespace

std::vector<Words> runTape(const graphs::Tape& tape, std::span<const Reg> results, const TapeInputs& inputs) {
    return Run(tape, results, inputs).compute(results);
}

}  // namespace kiln
