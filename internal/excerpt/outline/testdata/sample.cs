using System;
[assembly: Visible("Tests")]

namespace Leases
{
    #region it's public
    public delegate void Ended(int code);

    [Serializable]
    public sealed class Lease<T> : Base where T : class, new()
    {
        private readonly Dictionary<int, T> owners = new();
        public int Ttl { get; set; } = 30;
        public bool Expired =>
            Ttl < 0;

        public Lease(int ttl) : base(ttl) { }

        [Obsolete("{")]
        public (int Left, int Right) Split<R>(char c = '{') where R : struct
        {
            int Half(int n) => n / 2;
            if (c == 1) { Log(@"C:\", $"{Ttl:#,##0} {{ {(c > 1 ? "}" : "")}", """ "{ """); }
            return new Pair(1) { Left = 2 };
        }

        public static bool operator ==(Lease<T> a, Lease<T> b) => true;

        T this[int i] { get { return owners[i]; } }
    }
    #endregion

    public record struct Pair(int Left, int Right);

    interface IClock
    {
        long Now();
    }
}
