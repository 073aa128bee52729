#!/usr/bin/env perl
# A resident program: for each file, writes its longest line to longest.txt and returns its size.
use strict;
use warnings;
use Encode qw(encode_utf8);
use IO::Handle;
use JSON::PP;

sub measure {
    my ($path) = @_;
    open(my $in, '<', $path) or die "cannot read $path: $!\n";
    my ($lines, $longest) = (0, '');
    while (my $line = <$in>) {
        $lines++;
        $line =~ s/\r?\n\z//;
        $longest = $line if length($line) > length($longest);
    }
    open(my $out, '>', 'longest.txt') or die "cannot write longest.txt: $!\n";
    print {$out} "$longest\n";
    close($out) or die "cannot write longest.txt: $!\n";
    return { lines => $lines, bytes => (-s $in) || 0 };
}

open(my $requests, '<&=', 3) or die "descriptor 3 is not open; run this with tarmill's --resident\n";
open(my $replies, '>&=', 4) or die "descriptor 4 is not open; run this with tarmill's --resident\n";
$_->autoflush(1) for $replies, \*STDOUT;
my $json = JSON::PP->new->utf8->canonical;

# Anything slow, such as loading a model, belongs before this line.
print {$replies} $json->encode({ ready => JSON::PP::true }), "\n";

while (my $line = <$requests>) {
    my $request = $json->decode($line);
    my $result  = eval {
        chdir(encode_utf8($request->{dir})) or die "cannot enter $request->{dir}: $!\n";
        measure(encode_utf8($request->{path}));
    };
    print {$replies} $json->encode({ id => $request->{id}, $result ? (result => $result) : (error => "$@") }), "\n";
}
