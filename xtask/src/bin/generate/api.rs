//! The public API of each library, read from its source so that stable Rust is enough.
//!
//! The listing leaves out documentation, bodies, private parts and the order of the source. It does
//! not see what macros write, nor whether a type is `Send`.

use std::fs;

use camino::Utf8Path;
use syn::{Attribute, Fields, ImplItem, Item, ItemImpl, TraitItem, Type, Visibility, parse_quote};

use crate::modules::{Modules, Path, child, name};
use crate::{Files, Result};

/// The attributes that callers can notice.
const KEPT: [&str; 7] =
    ["cfg", "default", "deprecated", "derive", "must_use", "non_exhaustive", "serde"];

pub(crate) fn files() -> Result<Files> {
    let mut files = Files::new();
    for entry in Utf8Path::new("crates").read_dir_utf8()? {
        let entry = entry?;
        if !fs::read_to_string(entry.path().join("Cargo.toml"))?.contains("publish = false") {
            let listing = listing(&Modules::read(&entry.path().join("src"))?, &[], &[]);
            files.insert(format!("fixtures/api/{}.txt", entry.file_name()).into(), listing);
        }
    }
    Ok(files)
}

/// `public` is the path by which callers reach `module`.
fn listing(modules: &Modules, module: &[String], public: &[String]) -> String {
    let mut entries: Vec<(String, String)> = Vec::new();
    for item in modules.items(module) {
        match (item, name(item)) {
            (Item::Mod(inner), _) if is_public(&inner.vis) => {
                let name = inner.ident.to_string();
                let text = listing(modules, &child(module, &name), &child(public, &name));
                entries.push((format!("~{name}"), text));
            }
            (_, Some(name)) if outline(item.clone()).is_some() => {
                let text = entry(modules, &child(public, &name), &child(module, &name));
                entries.push((name, text));
            }
            _ => {}
        }
    }
    for import in modules.imports(module).into_iter().filter(|import| import.is_public) {
        let path = child(public, &import.name);
        let inner = [module, &import.path].concat();
        if modules.0.contains_key(&inner) {
            entries.push((format!("~{}", import.name), listing(modules, &inner, &path)));
            continue;
        }
        let text = match modules.resolve(module, &import.path) {
            Some(defined) => entry(modules, &path, &defined),
            None => format!("// {}\npub use {};\n\n", path.join("::"), import.path.join("::")),
        };
        entries.push((import.name, text));
    }
    entries.sort();
    entries.into_iter().map(|(_, text)| text).collect()
}

/// An item under its public path, with all that is implemented for it.
fn entry(modules: &Modules, public: &Path, defined: &Path) -> String {
    let module = defined.split_last().map_or(&[][..], |(_, module)| module);
    let items = modules.items(module).iter().filter(|item| name(item).as_ref() == defined.last());
    let definition: String = items.cloned().filter_map(outline).map(print).collect();
    let mut members = Vec::new();
    for (module, items) in &modules.0 {
        for item in items {
            if let Item::Impl(block) = item
                && let Type::Path(owner) = &*block.self_ty
                && let path = owner.path.segments.iter().map(|part| part.ident.to_string())
                && modules.resolve(module, &path.collect::<Path>()).as_ref() == Some(defined)
            {
                members.extend(implemented(block));
            }
        }
    }
    members.sort();
    format!("// {}\n{definition}{}\n", public.join("::"), members.concat())
}

fn implemented(block: &ItemImpl) -> Vec<String> {
    let mut header = block.clone();
    trim(&mut header.attrs);
    if block.trait_.is_some() {
        header.items.retain(|item| matches!(item, ImplItem::Type(_)));
        return vec![print(Item::Impl(header))];
    }
    let member = |item: &ImplItem| -> Option<Item> {
        let (attrs, vis) = match item {
            ImplItem::Fn(method) => (&method.attrs, &method.vis),
            ImplItem::Const(constant) => (&constant.attrs, &constant.vis),
            _ => return None,
        };
        outline(match item {
            ImplItem::Fn(syn::ImplItemFn { sig, .. }) => parse_quote!(#(#attrs)* #vis #sig {}),
            _ => parse_quote!(#item),
        })
    };
    let indented = |text: String| text.lines().map(|line| format!("    {line}\n")).collect();
    block.items.iter().filter_map(member).map(print).map(indented).collect()
}

/// What callers see of an item; `None` if it is private.
fn outline(mut item: Item) -> Option<Item> {
    let (attrs, vis) = match &mut item {
        Item::Const(item) => {
            *item.expr = parse_quote!(_);
            (&mut item.attrs, &item.vis)
        }
        Item::Enum(item) => {
            for variant in &mut item.variants {
                trim(&mut variant.attrs);
                variant.fields.iter_mut().for_each(|field| trim(&mut field.attrs));
            }
            (&mut item.attrs, &item.vis)
        }
        Item::Fn(item) => {
            item.block.stmts.clear();
            (&mut item.attrs, &item.vis)
        }
        Item::Struct(item) => {
            hide_private(&mut item.fields);
            (&mut item.attrs, &item.vis)
        }
        Item::Trait(item) => {
            for member in &mut item.items {
                if let TraitItem::Fn(method) = member {
                    trim(&mut method.attrs);
                    method.default.iter_mut().for_each(|body| body.stmts.clear());
                }
            }
            (&mut item.attrs, &item.vis)
        }
        Item::Static(syn::ItemStatic { attrs, vis, .. })
        | Item::Type(syn::ItemType { attrs, vis, .. }) => (attrs, &*vis),
        _ => return None,
    };
    trim(attrs);
    is_public(vis).then_some(item)
}

/// Only that there are private fields matters: callers cannot build such a struct.
fn hide_private(fields: &mut Fields) {
    for field in fields.iter_mut() {
        trim(&mut field.attrs);
        if !is_public(&field.vis) {
            (field.attrs, field.vis, field.ty) =
                (Vec::new(), Visibility::Inherited, parse_quote!(_));
            field.ident = field.ident.as_ref().map(|_| parse_quote!(private));
        }
    }
    if let Fields::Named(fields) = fields {
        let (public, private): (Vec<_>, Vec<_>) =
            fields.named.iter().cloned().partition(|field| is_public(&field.vis));
        fields.named = public.into_iter().chain(private.into_iter().take(1)).collect();
    }
}

fn trim(attrs: &mut Vec<Attribute>) {
    attrs.retain(|attr| KEPT.iter().any(|name| attr.path().is_ident(name)));
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn print(item: Item) -> String {
    prettyplease::unparse(&parse_quote!(#item))
}
