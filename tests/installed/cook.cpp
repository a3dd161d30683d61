#include <kiln/cooker.h>
#include <kiln/runtime.h>

#include <iostream>
#include <thread>

int main(int count, char** arguments) {
    namespace runtime = kiln::runtime;
    const kiln::Cooker cooker(count > 1 ? arguments[1] : ".");
    const auto library = runtime::Library::open(cooker.cache());
    auto generator = library ? runtime::Generator::create(
                                   *library, "drop",
                                   {.params = {{"speed", 7}}, .unbaked = runtime::Unbaked::Cook, .cook = cooker.hook()})
                             : library.error();
    while (generator && generator->isCooking()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        generator->update(0);
    }
    if (!generator || generator->asset() == nullptr) {
        return 1;
    }
    const kiln::CookResult failed = cooker.cook("dorp");
    std::cout << "cooked " << generator->asset()->name() << " with " << generator->layers().size() << " layer; "
              << failed.messages.size() << " error: " << failed.messages[0].message << "\n";
    return failed.ok ? 1 : 0;
}
