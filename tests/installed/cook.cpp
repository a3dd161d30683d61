// A host in C++ that cooks through the installed package. Its argument is the folder of the sources.
#include <kiln/cooker.h>
#include <kiln/runtime.h>

#include <cstdlib>
#include <iostream>
#include <thread>

int main(int count, char** arguments) {
    namespace runtime = kiln::runtime;

    const char* sources = count > 1 ? arguments[1] : ".";
    const kiln::Cooker cooker(sources);
    const auto library = runtime::Library::open(cooker.cache());
    if (!library) {
        return EXIT_FAILURE;
    }

    // No variant has this speed yet, so the generator cooks one in the background.
    const runtime::GeneratorOptions options{
        .params = {{"speed", 7}}, .unbaked = runtime::Unbaked::Cook, .cook = cooker.hook()};
    auto generator = runtime::Generator::create(*library, "drop", options);
    if (!generator) {
        return EXIT_FAILURE;
    }
    while (generator->isCooking()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        generator->update(0);
    }
    if (generator->asset() == nullptr) {
        return EXIT_FAILURE;
    }

    const kiln::CookResult misspelt = cooker.cook("dorp");
    std::cout << "cooked " << generator->asset()->name() << " with " << generator->layers().size() << " layer; ";
    std::cout << misspelt.messages.size() << " error: " << misspelt.messages[0].message << "\n";
    return misspelt.ok ? EXIT_FAILURE : EXIT_SUCCESS;
}
