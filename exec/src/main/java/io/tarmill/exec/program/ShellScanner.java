package io.tarmill.exec.program;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the commands of a shell line whose exit status nothing in the line looks at. It knows the grammar of POSIX and
 * what bash commonly adds, and throws {@link IllegalArgumentException} at anything else.
 */
final class ShellScanner {
    private static final String DELIMITERS = " \t\n;&|<>()";
    private static final Set<String> CLOSERS = Set.of("then", "elif", "else", "fi", "do", "done", "esac", "}");
    private static final Pattern REDIRECTION = Pattern.compile("(?:\\d*(?:<<<|<<-?|<[&>]?|>[>&|]?)|&>>?)(?!\\()");
    private static final Pattern ASSIGNMENT = Pattern.compile("(?s)[A-Za-z_]\\w*(\\[.*])?\\+?=.*");
    private static final Pattern LEAVES = Pattern.compile("\\b(exit|return)\\b");

    /**
     * A place in the line.
     *
     * @param name its first word; empty for a compound command
     * @param feedsPipe whether another command reads what it prints
     */
    record Command(int start, int end, String name, boolean feedsPipe) {}

    private record HereDocument(String end, boolean indented) {}

    private final String line;
    private final List<Command> found = new ArrayList<>();
    private final List<HereDocument> hereDocuments = new ArrayList<>();

    /** The body of each function that the line defines. */
    private final List<Command> functions = new ArrayList<>();

    private final Set<String> calledAsCondition = new HashSet<>();
    /** The last command of each list that runs in the background, and whether it reads from a pipe. */
    private final Map<Command, Boolean> inBackground = new HashMap<>();

    private boolean lastReadsPipe;
    private int at;
    private int limit;

    ShellScanner(String line) {
        this.line = line;
        limit = line.length();
        Command last = list();
        require(at == limit);
        // Its status is the line's.
        found.remove(last);
        for (Command function : functions) {
            if (calledAsCondition.contains(function.name())) {
                found.removeIf(command -> command.start() >= function.start() && command.end() <= function.end());
            }
        }
    }

    List<Command> unwatched() {
        return found;
    }

    boolean endsInBackground(Command command) {
        return inBackground.containsKey(command);
    }

    boolean endsPipeInBackground(Command command) {
        return inBackground.getOrDefault(command, false);
    }

    boolean defines(String name) {
        return functions.stream().anyMatch(function -> function.name().equals(name));
    }

    /** Whether a compound command or a function may end with a status of its own choice. */
    boolean leaves(Command command) {
        Command body = functions.stream()
                .filter(function -> function.name().equals(command.name()))
                .findFirst()
                .orElse(command);
        return LEAVES.matcher(line).region(body.start(), body.end()).find();
    }

    /** Returns the command whose status is that of the list, if it is among those found. */
    private @Nullable Command list() {
        Command last = null;
        List<Command> before = List.of();
        for (skipLines(); at < limit && !sees(")") && !sees(";") && !CLOSERS.contains(peekWord()); skipLines()) {
            int start = at;
            int mark = found.size();
            Command previous = last;
            last = andOr();
            String text = line.substring(start, at);
            boolean background = sees("&");
            if (background && line.contains("$!")) {
                // The line waits for it or signals it by its id, which must stay that of the program.
                found.subList(mark, found.size()).clear();
            } else if (background && last != null) {
                inBackground.put(last, lastReadsPipe);
            }
            List<Command> own = List.copyOf(found.subList(mark, found.size()));
            if (text.contains("PIPESTATUS")) {
                found.removeAll(before);
            } else if (text.contains("$?")) {
                found.remove(previous);
            }
            before = own;
            last = background ? null : last;
            at += background || (sees(";") && !sees(";;") && !sees(";&")) ? 1 : 0;
        }
        return last;
    }

    private @Nullable Command andOr() {
        int mark = found.size();
        Command last = pipeline();
        for (boolean or = sees("||"); or || sees("&&"); or = sees("||")) {
            // Where the line only goes on after a success, a part that feeds a pipe has still failed unseen.
            boolean handled = or;
            asCondition(mark, command -> handled || !command.feedsPipe());
            at += 2;
            skipLines();
            last = pipeline();
        }
        return last;
    }

    private @Nullable Command pipeline() {
        int mark = found.size();
        boolean negated = takeWord("!");
        for (boolean first = true; ; first = false) {
            skipBlanks();
            Command command = command();
            skipBlanks();
            boolean piped = sees("|") && !sees("||");
            if (command != null) {
                found.add(piped ? new Command(command.start(), command.end(), command.name(), true) : command);
            }
            if (!piped) {
                asCondition(mark, each -> negated);
                lastReadsPipe = !first;
                return command;
            }
            at += sees("|&") ? 2 : 1;
            skipLines();
        }
    }

    private void asCondition(int mark, Predicate<Command> which) {
        List<Command> since = found.subList(mark, found.size());
        since.stream().filter(which).forEach(command -> calledAsCondition.add(command.name()));
        since.removeIf(which);
    }

    /** Null where the status says nothing that the commands inside do not. */
    private @Nullable Command command() {
        int start = at;
        boolean subshell = sees("(") && !seesArithmetic();
        if (takeWord("function")) {
            skipBlanks();
            return functionBody(word());
        } else if (!compound()) {
            return simple();
        }
        int end = at;
        for (skipBlanks(); redirection(); skipBlanks()) {
            end = at;
        }
        Command whole = new Command(start, end, "", false);
        return subshell || leaves(whole) ? whole : null;
    }

    private boolean compound() {
        if (seesArithmetic()) {
            at = afterParentheses(at);
        } else if (sees("(")) {
            nested(1);
        } else if (takeWord("{")) {
            listUpTo("}");
        } else if (takeWord("if")) {
            do {
                condition("then");
                list();
            } while (takeWord("elif"));
            takeWord("else");
            listUpTo("fi");
        } else if (takeWord("while") || takeWord("until")) {
            condition("do");
            listUpTo("done");
        } else if (takeWord("for")) {
            forLoop();
        } else if (takeWord("case")) {
            caseBranches();
        } else if (takeWord("[[")) {
            while (!takeWord("]]")) {
                require(at < limit);
                int skipped = word().isEmpty() ? 1 : 0;
                at += skipped;
            }
        } else {
            return false;
        }
        return true;
    }

    private void condition(String closer) {
        int mark = found.size();
        listUpTo(closer);
        asCondition(mark, command -> true);
    }

    private void listUpTo(String closer) {
        list();
        require(takeWord(closer));
    }

    private void forLoop() {
        skipBlanks();
        if (seesArithmetic()) {
            at = afterParentheses(at);
        } else {
            word();
            skipLines();
            for (boolean more = takeWord("in"); more; more = !word().isEmpty()) {
                skipBlanks();
            }
        }
        skipBlanks();
        at += sees(";") ? 1 : 0;
        skipLines();
        require(takeWord("do"));
        listUpTo("done");
    }

    private void caseBranches() {
        skipBlanks();
        word();
        skipLines();
        require(takeWord("in"));
        for (skipLines(); !takeWord("esac"); skipLines()) {
            at += sees("(") ? 1 : 0;
            do {
                skipBlanks();
                require(!word().isEmpty());
                skipBlanks();
                require(sees("|") || sees(")"));
            } while (line.charAt(at++) == '|');
            list();
            at += sees(";;&") ? 3 : sees(";") ? 2 : 0;
        }
    }

    private @Nullable Command simple() {
        int start = at;
        int end = at;
        String name = "";
        for (; ; skipBlanks()) {
            if (!redirection()) {
                String word = word();
                if (word.isEmpty()) {
                    break;
                }
                name = name.isEmpty() && !ASSIGNMENT.matcher(word).matches() ? word : name;
            }
            end = at;
        }
        require(end > start);
        if (sees("(")) {
            return functionBody(name);
        }
        return name.isEmpty() ? null : new Command(start, end, name, false);
    }

    private @Nullable Command functionBody(String name) {
        skipBlanks();
        if (sees("(")) {
            at++;
            skipBlanks();
            require(sees(")"));
            at++;
        }
        skipLines();
        int start = at;
        command();
        functions.add(new Command(start, at, name, false));
        return null;
    }

    private boolean redirection() {
        Matcher operator = REDIRECTION.matcher(line).region(at, limit);
        if (!operator.lookingAt()) {
            return false;
        }
        at = operator.end();
        skipBlanks();
        String target = word();
        if (operator.group().matches("\\d*<<-?")) {
            hereDocuments.add(new HereDocument(
                    target.replaceAll("[\"'\\\\]", ""), operator.group().endsWith("-")));
        }
        return true;
    }

    /** Passes over a word, and scans the commands in it. Empty at an operator. */
    private String word() {
        int start = at;
        while (at < limit) {
            if (sees("<(") || sees(">(")) {
                nested(2);
            } else if (sees("=(")) {
                at = afterParentheses(at + 1);
            } else if (DELIMITERS.indexOf(line.charAt(at)) >= 0) {
                break;
            } else {
                piece(false);
            }
        }
        return line.substring(start, at);
    }

    /** Passes over one character, or over all of a quotation or an expansion. */
    private void piece(boolean inDoubleQuotes) {
        if (sees("\\")) {
            at = Math.min(at + 2, limit);
        } else if (sees("'") && !inDoubleQuotes) {
            at = line.indexOf('\'', at + 1) + 1;
            require(at > 0 && at <= limit);
        } else if (sees("\"")) {
            piecesUpTo("\"", 1, true);
        } else if (sees("${")) {
            piecesUpTo("}", 2, inDoubleQuotes);
        } else if (sees("$((")) {
            at = afterParentheses(at + 1);
        } else if (sees("$(")) {
            nested(2);
        } else if (sees("`")) {
            backticks();
        } else {
            at++;
        }
    }

    private void piecesUpTo(String closer, int opener, boolean inDoubleQuotes) {
        at += opener;
        while (!sees(closer)) {
            require(at < limit);
            piece(inDoubleQuotes);
        }
        at += closer.length();
    }

    private void nested(int opener) {
        at += opener;
        list();
        require(sees(")"));
        at++;
    }

    /** Backslashes mean something else between backticks, so such a command is left as it is. */
    private void backticks() {
        int close = at + 1;
        while (close < limit && line.charAt(close) != '`') {
            close += line.charAt(close) == '\\' ? 2 : 1;
        }
        require(close < limit);
        if (!line.substring(at, close).contains("\\")) {
            int outer = limit;
            limit = close;
            at++;
            list();
            limit = outer;
        }
        at = close + 1;
    }

    private boolean seesArithmetic() {
        return sees("((") && afterParentheses(at) == afterParentheses(at + 1) + 1;
    }

    private int afterParentheses(int open) {
        int next = open;
        int depth = 0;
        do {
            require(next < limit);
            char c = line.charAt(next++);
            depth += c == '(' ? 1 : c == ')' ? -1 : 0;
        } while (depth > 0);
        return next;
    }

    private String peekWord() {
        int end = at;
        while (end < limit && DELIMITERS.indexOf(line.charAt(end)) < 0) {
            end++;
        }
        return line.substring(at, end);
    }

    private boolean takeWord(String word) {
        skipBlanks();
        boolean there = sees(word) && peekWord().equals(word);
        at += there ? word.length() : 0;
        return there;
    }

    /** And a comment. */
    private void skipBlanks() {
        while (sees(" ") || sees("\t") || sees("\\\n")) {
            at += sees("\\") ? 2 : 1;
        }
        at = sees("#") ? endOfLine() : at;
    }

    private void skipLines() {
        for (skipBlanks(); sees("\n"); skipBlanks()) {
            at++;
            for (HereDocument document : hereDocuments) {
                for (boolean ended = false; !ended && at < limit; at = Math.min(endOfLine() + 1, limit)) {
                    String text = line.substring(at, endOfLine());
                    ended = document.end().equals(document.indented() ? text.replaceFirst("^\t+", "") : text);
                }
            }
            hereDocuments.clear();
        }
    }

    private int endOfLine() {
        int end = line.indexOf('\n', at);
        return end < 0 ? limit : Math.min(end, limit);
    }

    private boolean sees(String text) {
        return at + text.length() <= limit && line.startsWith(text, at);
    }

    private void require(boolean holds) {
        if (!holds) {
            throw new IllegalArgumentException("cannot tell the commands of the shell line apart, so it could not be"
                    + " seen if one of them failed. Put the line into a script, or add --no-pipefail.");
        }
    }
}
