@file:JvmName("Leases")
package leases

typealias Owner = String

@Serializable
data class Lease<T>
@Inject constructor(
    val owner: Owner,
    ttl: Int = 30,
) : Base(ttl),
    Closeable {
    private var count = 0

    val expired: Boolean
        get() = count > 3

    constructor() : this("}")

    init {
        log("${names.map { "{" }} ${'"'}", Lease::class)
    }

    override fun close() =
        if (expired)
            stop()
        else
            items
                .clear()

    companion object {
        private fun make(): Lease<Int> = Lease()
    }
}

fun interface Clock {
    fun now(): Long
}

fun known(name: String) = name in
    names

enum class Mode { READ, WRITE }

suspend fun <T> List<T>?.`first or none`(pick: (T) -> Unit = {}): T? {
    val run = fun(x: Int) = """\"""
    return null
}

object Spec : Suite({
    describe("a lease") {
        it("ends") { }
    }
})
