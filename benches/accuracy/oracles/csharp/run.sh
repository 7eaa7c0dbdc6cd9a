#!/usr/bin/env bash
# Builds Oracle.cs with the SDK's own compiler, and runs it on a tree. It needs no NuGet.
#
#   micromamba create --prefix /tmp/dotnet --channel conda-forge dotnet-sdk=10
#   export DOTNET_ROOT=/tmp/dotnet/lib/dotnet
#   oracles/csharp/run.sh "$(./corpus.py dnlib)" SYMBOL,SYMBOL | xz -9e > truth/dnlib.tsv.xz
#
# With no arguments it only builds, and any warning is an error.
set -euo pipefail
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
roslyn=$(echo "$DOTNET_ROOT"/sdk/*/Roslyn/bincore)
runtime=$(echo "$DOTNET_ROOT"/packs/Microsoft.NETCore.App.Ref/*/ref/net*)
web=$(echo "$DOTNET_ROOT"/packs/Microsoft.AspNetCore.App.Ref/*/ref/net*)
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

cp "$roslyn"/Microsoft.CodeAnalysis{,.CSharp}.dll "$out"
cp "$roslyn/csc.runtimeconfig.json" "$out/Oracle.runtimeconfig.json"
assemblies=("$runtime"/*.dll "$out"/*.dll)
"$DOTNET_ROOT/dotnet" "$roslyn/csc.dll" -nologo -nullable:enable -warnaserror -warn:9999 -nowarn:1701 \
  "${assemblies[@]/#/-r:}" -out:"$out/Oracle.dll" "$(dirname "$0")/Oracle.cs" >&2
if [ $# -gt 0 ]; then
  "$DOTNET_ROOT/dotnet" "$out/Oracle.dll" "$1" "${2:-}" "$runtime" "$web"
fi
