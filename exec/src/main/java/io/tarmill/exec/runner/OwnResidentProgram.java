package io.tarmill.exec.runner;

import io.tarmill.exec.program.Placeholders;
import io.tarmill.text.ShellWords;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** {@code --resident}: the user's command speaks the protocol itself. */
record OwnResidentProgram(Slot slot, Function<List<String>, String> typed) implements ResidentProgram {
    @Override
    public List<String> words() {
        return slot.shared.program.recipe().words().stream()
                .map(new Placeholders("", 0, slot.number)::word)
                .toList();
    }

    @Override
    public List<String> debugWords(Placeholders files) {
        List<String> words =
                new ArrayList<>(List.of("/bin/sh", "-c", request(files) + " | \"$@\" 3<&0 4>&1 </dev/null", "sh"));
        words.add(slot.shared.find(words().get(0)));
        words().stream().skip(1).forEach(words::add);
        return words;
    }

    @Override
    public String command(Placeholders files) {
        return request(files) + " | " + typed.apply(words()) + " 3<&0 4>&1 </dev/null";
    }

    /** A shell command that prints it, where the inputs are files. */
    private String request(Placeholders files) {
        String start = ResidentRequest.byHand(slot.shared.program, files).start();
        if (!slot.shared.program.recipe().inMemory()) {
            return "printf '%s\\n' " + ShellWords.quote(start + "}");
        }
        List<String> paths = files.input().members().stream()
                .map(member -> ShellWords.quote("./" + member.name()))
                .toList();
        return "{ printf '%s,\"sizes\":[%s]}\\n' " + ShellWords.quote(start) + " \""
                + paths.stream().map(path -> "$(wc -c <" + path + ")").collect(Collectors.joining(",")) + "\"; cat "
                + String.join(" ", paths) + "; }";
    }
}
