// Prints the functions and calls of a Kotlin source tree as the compiler's K1 front end resolves them.
//
// Needs JDK 17, conda-forge's kotlin=2.0.20 (LIB is its libexec/kotlin/lib), and the jars that
// the corpus's description names.
//
//   kotlinc oracles/kotlin/Oracle.kt -cp $LIB/kotlin-compiler.jar -d oracle.jar
//   java -cp oracle.jar:$LIB/kotlin-compiler.jar OracleKt "$(./corpus.py kotlin-ir)" JAR... | xz > truth/kotlin-ir.tsv.xz
//
// Java files in the tree are read for their declarations but not judged. Compiler errors and a
// summary go to standard error.
//
// A written primary constructor is a def from the class's name to the end of its parameters.
// Accessors and init blocks are not defs. Infix calls are calls; operators, `invoke` conventions,
// property accesses, annotations, enum entries and `::references` get no row.

import com.intellij.openapi.util.Disposer
import com.intellij.psi.PsiElement
import org.jetbrains.kotlin.cli.common.config.addKotlinSourceRoot
import org.jetbrains.kotlin.cli.common.messages.AnalyzerWithCompilerReport
import org.jetbrains.kotlin.cli.common.messages.MessageRenderer
import org.jetbrains.kotlin.cli.common.messages.PrintingMessageCollector
import org.jetbrains.kotlin.cli.jvm.compiler.EnvironmentConfigFiles
import org.jetbrains.kotlin.cli.jvm.compiler.KotlinCoreEnvironment
import org.jetbrains.kotlin.cli.jvm.compiler.NoScopeRecordCliBindingTrace
import org.jetbrains.kotlin.cli.jvm.compiler.TopDownAnalyzerFacadeForJVM
import org.jetbrains.kotlin.cli.jvm.config.addJavaSourceRoot
import org.jetbrains.kotlin.cli.jvm.config.addJvmClasspathRoots
import org.jetbrains.kotlin.config.*
import org.jetbrains.kotlin.descriptors.*
import org.jetbrains.kotlin.descriptors.CallableMemberDescriptor.Kind
import org.jetbrains.kotlin.descriptors.impl.TypeAliasConstructorDescriptor
import org.jetbrains.kotlin.lexer.KtTokens
import org.jetbrains.kotlin.psi.*
import org.jetbrains.kotlin.psi.psiUtil.*
import org.jetbrains.kotlin.resolve.BindingContext
import org.jetbrains.kotlin.resolve.ImportedFromObjectCallableDescriptor
import org.jetbrains.kotlin.resolve.OverridingUtil
import org.jetbrains.kotlin.resolve.calls.model.VariableAsFunctionResolvedCall
import org.jetbrains.kotlin.resolve.calls.model.isReallySuccess
import org.jetbrains.kotlin.resolve.calls.util.getResolvedCall
import org.jetbrains.kotlin.resolve.descriptorUtil.fqNameSafe
import org.jetbrains.kotlin.types.error.ErrorUtils
import java.io.File
import kotlin.system.exitProcess

private val KINDS = listOf("file", "def", "call", "open")

/** One line of output; [rest] holds the cells after the line number (or file size). */
private data class Row(val kind: String, val path: String, val line: Int, val rest: String)

private data class Def(val path: String, val line: Int, val name: String)

private class Oracle(private val root: File, private val bindings: BindingContext) {
    val rows = mutableSetOf<Row>()
    private val defs = mutableMapOf<DeclarationDescriptor, Def>()
    private val qualifiedNames by lazy { defs.keys.mapTo(HashSet()) { it.fqNameSafe } }

    private fun path(element: PsiElement) = File(element.containingFile.virtualFile.path).toRelativeString(root)

    private fun line(element: PsiElement, offset: Int = element.startOffset) = element.containingFile.viewProvider.document!!.getLineNumber(offset) + 1

    fun recordDefs(file: KtFile) {
        rows += Row("file", path(file), file.virtualFile.length.toInt(), "")
        file.forEachDescendantOfType<KtFunction> { function ->
            val token = when (function) {
                is KtPrimaryConstructor -> function.getContainingClassOrObject().nameIdentifier
                is KtSecondaryConstructor -> function.getConstructorKeyword()
                else -> function.nameIdentifier
            } ?: return@forEachDescendantOfType
            val def = Def(path(file), line(token), function.name!!)
            bindings[BindingContext.DECLARATION_TO_DESCRIPTOR, function]?.let { defs[it] = def }
            rows += Row("def", def.path, def.line, "\t${line(function, function.endOffset - 1)}\t${def.name}")
        }
    }

    fun recordCalls(file: KtFile) = file.forEachDescendantOfType<KtElement> { call ->
        val token = when (call) {
            is KtCallExpression -> call.calleeExpression as? KtNameReferenceExpression
            is KtBinaryExpression -> call.operationReference.takeIf { call.operationToken == KtTokens.IDENTIFIER }
            is KtSuperTypeCallEntry -> call.calleeExpression.constructorReferenceExpression?.takeIf { call.parent !is KtInitializerList }
            is KtConstructorDelegationCall -> call.calleeExpression.takeIf { !call.isImplicit }
            else -> null
        } ?: return@forEachDescendantOfType
        val targets = targets(call)
        val name = (token as? KtSimpleNameExpression)?.getReferencedName()
        val def = targets?.singleOrNull()?.let(defs::get)
        if (def != null) {
            rows += Row("call", path(file), line(token), "\t${name ?: def.name}\t${def.path}\t${def.line}")
        } else if (targets == null || targets.any { it.fqNameSafe in qualifiedNames && (targets.size > 1 || it is DeserializedDescriptor) }) {
            // Unresolved, inherited from several equal parents, or bound to a jar's copy of the corpus.
            rows += Row("open", path(file), line(token), "\t${name ?: delegatedTo(call as KtConstructorDelegationCall)}")
        }
    }

    private fun delegatedTo(call: KtConstructorDelegationCall): String? {
        val owner = call.getStrictParentOfType<KtClassOrObject>()!!
        return if (call.isCallToThis) owner.name else owner.getSuperNames().firstOrNull()
    }

    /** The declarations that a call selects, or null when errors make the choice unsafe to rely on. */
    private fun targets(call: KtElement): Collection<CallableDescriptor>? {
        // A lambda given to an unresolved call may have a receiver that the compiler knows nothing of.
        val hosts = call.parents.filterIsInstance<KtLambdaArgument>().map { it.parent as KtElement }
        if (hosts.any { it.getResolvedCall(bindings)?.resultingDescriptor.let { d -> d == null || ErrorUtils.isError(d) } }) return null
        val resolved = call.getResolvedCall(bindings)?.takeIf { it.isReallySuccess() } ?: return null
        if (resolved is VariableAsFunctionResolvedCall) return emptyList()
        val types = resolved.call.valueArguments.map { it.getArgumentExpression()?.let(bindings::getType) }
        if ((types + resolved.extensionReceiver?.type).any { it != null && ErrorUtils.containsErrorType(it) }) return null
        return declarations(resolved.resultingDescriptor)
    }

    /** Looks through aliases and the members that a class only inherits. */
    private fun declarations(callee: CallableDescriptor): Collection<CallableDescriptor> = when {
        callee is TypeAliasConstructorDescriptor -> declarations(callee.underlyingConstructorDescriptor)
        callee is ImportedFromObjectCallableDescriptor<*> -> declarations(callee.callableFromObject)
        callee is CallableMemberDescriptor && (callee.kind == Kind.FAKE_OVERRIDE || callee.kind == Kind.DELEGATION) -> {
            val inherited = OverridingUtil.filterOutOverridden(callee.overriddenDescriptors.flatMap(::declarations).toSet())
            inherited.filter { (it as MemberDescriptor).modality != Modality.ABSTRACT }.ifEmpty { inherited }
        }
        callee.original !== callee -> declarations(callee.original)
        else -> listOf(callee)
    }
}

fun main(args: Array<String>) {
    if (args.isEmpty()) {
        System.err.println("usage: OracleKt CORPUS [JAR...]")
        exitProcess(2)
    }
    val root = File(args[0]).canonicalFile
    val stdlib = File(Unit::class.java.protectionDomain.codeSource.location.toURI())
    val messages = PrintingMessageCollector(System.err, MessageRenderer.PLAIN_RELATIVE_PATHS, false)
    val configuration = CompilerConfiguration().apply {
        put(CommonConfigurationKeys.MODULE_NAME, "corpus")
        put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, messages)
        put(JVMConfigurationKeys.JDK_HOME, File(System.getProperty("java.home")))
        languageVersionSettings = LanguageVersionSettingsImpl(LanguageVersion.KOTLIN_1_9, ApiVersion.LATEST_STABLE)
        val files = root.walk().filter { it.isFile }.sorted().toList()
        files.filter { it.extension == "kt" }.forEach { addKotlinSourceRoot(it.path) }
        files.filter { it.extension == "java" }.forEach { addJavaSourceRoot(it) }
        addJvmClasspathRoots(listOf(stdlib.resolveSibling("kotlin-stdlib.jar")) + args.drop(1).map(::File))
    }
    val environment = KotlinCoreEnvironment.createForProduction(Disposer.newDisposable(), configuration, EnvironmentConfigFiles.JVM_CONFIG_FILES)
    val sources = environment.getSourceFiles()
    val bindings = TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(
        environment.project,
        sources,
        NoScopeRecordCliBindingTrace(environment.project),
        configuration,
        environment::createPackagePartProvider,
    ).bindingContext
    AnalyzerWithCompilerReport.reportDiagnostics(bindings.diagnostics, messages, false)
    val oracle = Oracle(root, bindings)
    sources.onEach(oracle::recordDefs).forEach(oracle::recordCalls)

    System.out.bufferedWriter().use { out ->
        oracle.rows.sortedWith(compareBy({ KINDS.indexOf(it.kind) }, Row::path, Row::line, Row::rest))
            .forEach { out.write("${it.kind}\t${it.path}\t${it.line}${it.rest}\n") }
    }
    System.err.println(KINDS.joinToString { kind -> "${oracle.rows.count { it.kind == kind }} $kind" })
    exitProcess(0)
}
