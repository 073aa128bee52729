package io.tarmill.cli;

import io.tarmill.pipeline.request.Flag;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.State;
import io.tarmill.text.Release;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The texts that are made from the commands and options: help, the reference page, and shell completion. */
final class Help {
    private static final int WIDTH = 110;
    private static final int OPTION_COLUMN = 34;
    private static final String EXIT_CODES = """
            Exit codes: 0 every file is done; 1 some files failed; 2 wrong usage, nothing changed; 3 the source or \
            the storage failed, or another run holds the job; 4 stopped early; 130, 143 interrupted.""";

    private static final int MOST_UNGROUPED = 20;

    private Help() {}

    static String version() {
        return "tarmill " + Release.VERSION;
    }

    static String overview() {
        StringBuilder text = new StringBuilder(
                "tarmill runs a program on every file of an archive or folder, and combines the results.\n\n  tarmill "
                        + Command.RUN.examples.get(0) + "\n\nCommands:\n");
        for (Command command : Command.values()) {
            text.append(String.format(Locale.ROOT, "  %-12s%s\n", command.word(), command.summary));
        }
        return text + "\n"
                + wrap(
                        "`tarmill COMMAND --help` gives the options and examples. Options can stand in an @file."
                                + " `tarmill --version` and `tarmill --completion` (for bash or zsh) print just that.",
                        0)
                + "\n" + wrap(EXIT_CODES, 0);
    }

    static String of(Command command) {
        StringBuilder text = new StringBuilder("Usage: " + command.synopsis() + "\n\n" + command.summary + "\n");
        command.details.lines().forEach(paragraph -> text.append(wrap(paragraph, 0)));
        text.append("\nExamples:\n");
        command.examples.forEach(
                example -> text.append("  tarmill ").append(example).append('\n'));
        boolean grouped = command.flags.size() > MOST_UNGROUPED;
        String heading = "";
        for (Flag flag : grouped
                ? command.flags.stream()
                        .sorted(Comparator.comparing(OptionGroup::of))
                        .toList()
                : command.flags) {
            String own = grouped ? OptionGroup.of(flag).heading : "Options";
            text.append(own.equals(heading) ? "" : "\n" + own + (grouped ? "\n" : ":\n"));
            heading = own;
            text.append(("  " + usage(flag) + " ".repeat(OPTION_COLUMN)).substring(0, OPTION_COLUMN));
            text.append(wrap(description(flag), OPTION_COLUMN));
        }
        return text + "\n" + wrap(EXIT_CODES, 0);
    }

    /** The content of docs/commands.md. */
    static String reference() {
        StringBuilder text = new StringBuilder("# Command reference\n\nMade by `tarmill --reference`. " + EXIT_CODES
                + "\n\nOptions can stand in an `@file`, as words with shell quotes, `#` comments and `~/`."
                + " Data goes to stdout,"
                + " and messages to stderr.\nA size such as `4G` is in powers of 1,024. Every command takes `--job`,"
                + " `--conf`, `--verbose` and `--quiet`.\n");
        for (Command command : Command.values()) {
            text.append("\n## " + command.word() + "\n\n    " + command.synopsis() + "\n\n" + command.summary + " "
                    + command.details.replace("<", "&lt;") + "\n\n```sh\n");
            command.examples.forEach(
                    example -> text.append("tarmill ").append(example).append('\n'));
            String own = command.flags.subList(0, command.flags.indexOf(Flag.JOB)).stream()
                    .map(flag -> "`" + flag.spelling() + "`")
                    .collect(Collectors.joining(" "));
            text.append("```\n").append(own.isEmpty() ? "" : "\nOptions: " + own + "\n");
        }
        text.append("\n## Options\n\n| option | meaning |\n|---|---|\n");
        for (Flag flag : Flag.values()) {
            text.append("| `" + usage(flag).replace("|", "\\|") + "` | "
                    + description(flag).replace("<", "&lt;") + " |\n");
        }
        return text.toString();
    }

    static String completion() {
        StringBuilder cases = new StringBuilder();
        for (Command command : Command.values()) {
            cases.append("    " + command.word() + ") choices='--help "
                    + command.flags.stream().map(Flag::spelling).collect(Collectors.joining(" ")) + "' ;;\n");
        }
        return """
                # Load with: eval "$(tarmill --completion)"
                if [ -n "${ZSH_VERSION-}" ]; then autoload -U +X bashcompinit && bashcompinit; fi
                _tarmill() {
                  local current=${COMP_WORDS[COMP_CWORD]} choices=
                  case $current in -*) case ${COMP_WORDS[1]} in
                @CASES  esac ;; esac
                  case ${COMP_WORDS[COMP_CWORD-1]} in
                    --state) choices='@STATES' ;;
                    --cause) choices='@CAUSES' ;;
                  esac
                  if [ "$COMP_CWORD" = 1 ]; then choices='--help --version @COMMANDS'; fi
                  COMPREPLY=($(compgen -W "$choices" -- "$current"))
                }
                complete -o default -F _tarmill tarmill
                """.replace("@CASES", cases)
                .replace("@STATES", words(Arrays.stream(State.values()).map(State::label)))
                .replace("@CAUSES", words(Arrays.stream(Cause.values()).map(Cause::label)))
                .replace("@COMMANDS", words(Arrays.stream(Command.values()).map(Command::word)));
    }

    private static String words(Stream<String> words) {
        return words.collect(Collectors.joining(" "));
    }

    private static String usage(Flag flag) {
        return (flag.shortSpelling().map(letter -> letter + ", ").orElse("") + flag.spelling() + " " + flag.label())
                .strip();
    }

    private static String description(Flag flag) {
        return flag.description() + (flag.repeats() ? " Can be repeated." : "");
    }

    private static String wrap(String text, int indent) {
        return text.replaceAll("(.{1," + (WIDTH - indent) + "})(?: |$)", "$1\n")
                .replaceAll("\n(?=.)", "\n" + " ".repeat(indent));
    }
}
