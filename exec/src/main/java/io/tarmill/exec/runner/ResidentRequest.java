package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.exec.os.UnsentBytes;
import io.tarmill.exec.program.CallInput;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Environment;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.store.fs.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * What a resident program is told of one call.
 *
 * @param resumed null in a job without checkpoints
 * @param mark what ends the call's part of stdout and stderr; empty unless calls are sent ahead
 * @param ahead whether the program is still at another
 */
record ResidentRequest(
        long id,
        Program program,
        Placeholders call,
        String directory,
        @Nullable Boolean resumed,
        String mark,
        boolean ahead) {
    /** So long may a call that was sent ahead wait for its turn. After that, another slot had better have it. */
    private static final long AHEAD_MILLIS = 1000;

    private static final int ROOM_FOR_A_NUMBER = 20;
    private static final int ROOM_FOR_THE_END = 40;

    /** For a line that a user is to run. */
    static ResidentRequest byHand(Program program, Placeholders call) {
        return new ResidentRequest(1, program, call, ".", null, "", false);
    }

    /** The inputs' bytes are more than the program may have. */
    static final class TooLarge extends IOException {
        private static final long serialVersionUID = 1L;
    }

    /** The line, less the sizes of an in-memory call and the closing brace. */
    String start() {
        StringBuilder line = new StringBuilder(256).append("{\"id\":").append(id);
        line.append(",\"dir\":").append(Json.quoted(directory));
        if (!program.sharesDirectory()) {
            line.append(",\"path\":").append(Json.quoted(call.word("{}")));
        }
        line.append(",\"number\":").append(call.number());
        if (call.input() instanceof CallUnit unit && !program.recipe().env().containsKey(Environment.SEED)) {
            line.append(",\"seed\":").append(unit.seed());
        }
        if (call.input() instanceof CallUnit unit && !unit.parameters().isEmpty()) {
            line.append(",\"params\":").append(Json.object(unit.parameters().asJson()));
        }
        if (resumed != null) {
            line.append(",\"resumed\":").append(resumed);
        }
        if (!mark.isEmpty()) {
            line.append(",\"mark\":").append(Json.quoted(mark));
        }
        if (program.recipe().inMemory()) {
            line.append(',').append(names(call.input()));
        } else if (!(call.input() instanceof CallUnit.File)) {
            line.append(",\"argument\":").append(Json.line(call.input().argument()));
        }
        return line.toString();
    }

    /**
     * Writes all of it, or nothing. With {@code --in-memory} that is the inputs too, unless they pass {@code
     * mostBytes}.
     * Their sizes may be known only then, so the end of the line is filled in last.
     */
    void writeTo(UnsentBytes out, long mostBytes) throws IOException {
        long before = out.size();
        boolean whole = false;
        try {
            out.write(start().getBytes(UTF_8));
            if (program.recipe().inMemory()) {
                writeInputs(out, mostBytes);
            } else {
                out.write("}\n".getBytes(UTF_8));
            }
            whole = true;
        } finally {
            if (!whole) {
                out.truncate(before);
            }
        }
    }

    private void writeInputs(UnsentBytes out, long mostBytes) throws IOException {
        List<CallUnit.Member> members = call.input().members();
        byte[] blanks = (" ".repeat(ROOM_FOR_THE_END + ROOM_FOR_A_NUMBER * members.size()) + "\n").getBytes(UTF_8);
        long place = out.size();
        out.write(blanks);
        long most = out.size() + mostBytes;
        OutputStream limited = new ProxyOutputStream(out) {
            @Override
            protected void beforeWrite(int count) throws TooLarge {
                if (((UnsentBytes) out).size() + count > most) {
                    throw new TooLarge();
                }
            }
        };
        StringJoiner sizes = new StringJoiner(",", ",\"sizes\":[", "]");
        for (CallUnit.Member member : members) {
            long start = out.size();
            member.bytes().accept(limited);
            sizes.add(Long.toString(out.size() - start));
        }
        String until = ahead ? ",\"until\":" + (System.currentTimeMillis() + AHEAD_MILLIS) : "";
        out.overwrite(place, (sizes + until + "}").getBytes(UTF_8));
    }

    /** The fields that name the inputs of an in-memory call. */
    private static String names(CallInput input) {
        if (!(input instanceof CallUnit unit)) {
            return input.units().stream()
                    .map(each -> "{" + names(each) + "}")
                    .collect(Collectors.joining(",", "\"batch\":[", "]"));
        }
        String name = "\"name\":" + Json.quoted(unit.name());
        return unit instanceof CallUnit.Group
                ? unit.members().stream()
                        .map(member -> Json.quoted(member.name()))
                        .collect(Collectors.joining(",", name + ",\"members\":[", "]"))
                : name;
    }
}
