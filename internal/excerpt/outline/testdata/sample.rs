#![allow(dead_code)]
/* outer /* inner } */ still { */
pub const LIMIT: usize = 3;

/// A lease.
#[derive(Debug)]
pub(crate) struct Lease<'a, T = u8> {
    pub owner: &'a str,
    #[serde(skip)]
    table: HashMap<T, Vec<T>>,
}

struct Id(u32);

pub trait Renew {
    type Output;
    fn renew(&self) -> impl Future<Output = ()>;
}

impl<'a, T> fmt::Display for Lease<'a, T>
where
    T: Fn() -> u8,
{
    fn fmt(&self, f: fn(u8)) -> Grid<{ 1 + 2 }> {
        let _ = ('{', '\'', b'"', r#"fn hidden() "{"#, 'é');
        'outer: loop {}
    }
}

macro_rules! make {
    ($name:ident) => {
        fn $name() {}
    };
}

mod other;

#[cfg(test)]
mod tests {
    #[test]
    pub async unsafe extern "C" fn r#match() {}
}
