// Prints the functions and calls of a C# source tree as Roslyn resolves them. run.sh builds and starts it.
//
// Each folder with a .csproj is one compilation of all the .cs files below it, against the SDK's own
// assemblies and the projects that it refers to. No package is restored, so a call that depends on
// one is not judged. Nor is a call through a delegate, or one with a `dynamic` operand.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var root = Path.GetFullPath(args[0]);
var symbols = args[1].Split(',', StringSplitOptions.RemoveEmptyEntries);
var projects = new Projects(root, symbols, args.Skip(2));
foreach (var compilation in projects.All())
{
    foreach (var tree in compilation.SyntaxTrees.Where(it => it.FilePath != ""))
    {
        new FilePrinter(root, compilation.GetSemanticModel(tree, ignoreAccessibility: false)).Print();
    }
}

/// <summary>The compilations of a tree, each made on first use.</summary>
internal sealed class Projects(string root, string[] symbols, IEnumerable<string> assemblyFolders)
{
    private readonly MetadataReference[] assemblies =
        [.. assemblyFolders.SelectMany(it => Directory.GetFiles(it, "*.dll")).Select(it => MetadataReference.CreateFromFile(it))];

    // Of several project files in one folder, that with the shortest name counts.
    private readonly Dictionary<string, string> files = Find(root, "*.csproj")
        .GroupBy(it => Path.GetDirectoryName(it)!)
        .ToDictionary(it => it.Key, it => it.MinBy(path => path.Length)!);

    private readonly Dictionary<string, CSharpCompilation> compiled = [];

    public IEnumerable<CSharpCompilation> All() => files.Keys.Select(Compile);

    private static IEnumerable<string> Find(string folder, string pattern) =>
        Directory.GetFiles(folder, pattern, SearchOption.AllDirectories).Order(StringComparer.Ordinal);

    private CSharpCompilation Compile(string folder)
    {
        if (compiled.TryGetValue(folder, out var known))
        {
            return known;
        }
        var options = new CSharpParseOptions(LanguageVersion.Latest, preprocessorSymbols: symbols);
        var sources = Find(folder, "*.cs").Where(it => FolderOf(it) == folder);
        var trees = sources.Select(it => CSharpSyntaxTree.ParseText(File.ReadAllText(it), options, it));
        var references = Referenced(folder).Distinct().Select(it => Compile(it).ToMetadataReference());
        return compiled[folder] = CSharpCompilation.Create(
            Path.GetFileNameWithoutExtension(files[folder]),
            trees.Append(CSharpSyntaxTree.ParseText(ImplicitUsings(folder) + Preamble(), options)),
            [.. assemblies, .. references],
            new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));
    }

    private string ImplicitUsings(string folder)
    {
        var text = File.ReadAllText(files[folder]);
        var shared = Path.Join(root, "Directory.Build.props");
        if (!(text + (File.Exists(shared) ? File.ReadAllText(shared) : "")).Contains("<ImplicitUsings>enable"))
        {
            return "";
        }
        var common = "System{,.Collections.Generic,.IO,.Linq,.Net.Http,.Threading,.Threading.Tasks}";
        var web = "Microsoft.AspNetCore{.Builder,.Hosting,.Http,.Routing} System{.Net.Http.Json} "
            + "Microsoft.Extensions{.Configuration,.DependencyInjection,.Hosting,.Logging}";
        var groups = Regex.Matches(text.Contains("Sdk.Web") ? $"{common} {web}" : common, @"([\w.]+)\{(.*?)\}");
        return string.Concat(groups.SelectMany(it => it.Groups[2].Value.Split(',').Select(end => $"global using {it.Groups[1]}{end};")));
    }

    /// <summary>Lets the projects see each other's internals, as signed or generated attributes would.</summary>
    private string Preamble() => string.Concat(files.Values.Select(it =>
        $"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"{Path.GetFileNameWithoutExtension(it)}\")]"));

    private string? FolderOf(string? path) => path is null || files.ContainsKey(path) ? path : FolderOf(Path.GetDirectoryName(path));

    private IEnumerable<string> Referenced(string folder) =>
        Regex.Matches(File.ReadAllText(files[folder]), "<ProjectReference Include=\"([^\"]+)\"")
            .Select(it => Path.GetDirectoryName(Path.GetFullPath(it.Groups[1].Value.Replace('\\', '/'), folder))!)
            .Where(files.ContainsKey)
            .SelectMany(it => Referenced(it).Append(it));
}

/// <summary>Prints the rows of one file.</summary>
internal sealed class FilePrinter(string root, SemanticModel model)
{
    private readonly string path = Path.GetRelativePath(root, model.SyntaxTree.FilePath);

    public void Print()
    {
        Row("file", new FileInfo(model.SyntaxTree.FilePath).Length);
        var top = model.SyntaxTree.GetRoot();
        foreach (var inactive in top.DescendantTrivia().Where(it => it.IsKind(SyntaxKind.DisabledTextTrivia)))
        {
            Row("skip", Line(inactive.SpanStart), Line(inactive.Span.End - 1));
        }
        foreach (var node in top.DescendantNodes())
        {
            if (DefinedName(node) is { } name)
            {
                var end = node is TypeDeclarationSyntax type ? type.BaseList?.Span.End ?? type.ParameterList!.Span.End : node.Span.End;
                Row("def", Line(name.SpanStart), Line(end - 1), name.ValueText);
            }
            if (CalledName(node) is { } called)
            {
                PrintCall(node, called);
            }
        }
    }

    private static SyntaxToken? DefinedName(SyntaxNode node) => node switch
    {
        MethodDeclarationSyntax it => it.Identifier,
        ConstructorDeclarationSyntax it => it.Identifier,
        DestructorDeclarationSyntax it => it.Identifier,
        LocalFunctionStatementSyntax it => it.Identifier,
        OperatorDeclarationSyntax it => it.OperatorKeyword,
        ConversionOperatorDeclarationSyntax it => it.OperatorKeyword,
        AccessorDeclarationSyntax it when (it.Body ?? (SyntaxNode?)it.ExpressionBody) is not null => it.Keyword,
        PropertyDeclarationSyntax { ExpressionBody: not null } it => it.Identifier,
        IndexerDeclarationSyntax { ExpressionBody: not null } it => it.ThisKeyword,
        TypeDeclarationSyntax { ParameterList: not null } it => it.Identifier,
        _ => null,
    };

    private static SyntaxToken? CalledName(SyntaxNode node) => node switch
    {
        InvocationExpressionSyntax it => LastName(it.Expression),
        ObjectCreationExpressionSyntax it => LastName(it.Type),
        ImplicitObjectCreationExpressionSyntax it => it.NewKeyword,
        ConstructorInitializerSyntax it => it.ThisOrBaseKeyword,
        PrimaryConstructorBaseTypeSyntax it => LastName(it.Type),
        _ => null,
    };

    private static SyntaxToken LastName(SyntaxNode node) => node switch
    {
        SimpleNameSyntax it => it.Identifier,
        QualifiedNameSyntax it => it.Right.Identifier,
        MemberAccessExpressionSyntax it => it.Name.Identifier,
        MemberBindingExpressionSyntax it => it.Name.Identifier,
        _ => node.GetFirstToken(),
    };

    private void PrintCall(SyntaxNode node, SyntaxToken name)
    {
        var (info, line) = (model.GetSymbolInfo(node), Line(name.SpanStart));
        if (info.Symbol is not IMethodSymbol method || HasUnknownArgument(node))
        {
            // `new()`, `this` and `base` do not spell the name that their constructor has.
            var candidates = info.CandidateSymbols.Append(info.Symbol).OfType<IMethodSymbol>().Select(NameOf);
            foreach (var candidate in candidates.Append(name.ValueText).Distinct())
            {
                Row("open", line, candidate);
            }
            return;
        }
        method = (method.ReducedFrom ?? method).OriginalDefinition;
        method = method.PartialImplementationPart ?? method;
        var place = method.Locations.FirstOrDefault(it => it.IsInSource);
        if (place is not null && !method.IsImplicitlyDeclared)
        {
            var target = Path.GetRelativePath(root, place.SourceTree!.FilePath);
            Row("call", line, NameOf(method), target, place.GetLineSpan().StartLinePosition.Line + 1);
        }
    }

    /// <summary>Roslyn still picks an overload for an argument whose type it could not find.</summary>
    private bool HasUnknownArgument(SyntaxNode call) => call.ChildNodes().OfType<ArgumentListSyntax>()
        .SelectMany(it => it.Arguments)
        .Any(it => model.GetTypeInfo(it.Expression).Type is { TypeKind: TypeKind.Error });

    private static string NameOf(IMethodSymbol method) =>
        method.MethodKind == MethodKind.Constructor ? method.ContainingType.Name : method.Name;

    private int Line(int offset) => model.SyntaxTree.GetText().Lines.GetLinePosition(offset).Line + 1;

    private void Row(string kind, params object[] cells) => Console.WriteLine(string.Join('\t', [kind, path, .. cells]));
}
