// The shop in spider, which crawls one host. Its one argument is a Job of bench/compare/crawlers.ts, as JSON.
use scraper::{Html, Selector};
use serde_json::{json, Value};
use spider::{tokio, website::Website};
use std::io::{BufWriter, Write};

/// spider drops the pages that a slow reader leaves in its channel, so the channel has room for a whole crawl.
const CHANNEL: usize = 1 << 15;

#[tokio::main(crate = "spider::tokio")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let job: Value = serde_json::from_str(&std::env::args().nth(1).ok_or("The job is missing.")?)?;
    let mut output = BufWriter::new(std::fs::File::create(job["output"].as_str().ok_or("No output.")?)?);
    let mut website = Website::new(job["start"].as_str().ok_or("No start.")?);
    website.with_respect_robots_txt(true);
    website.with_concurrency_limit(job["perHost"].as_u64().map(|most| most as usize));

    let mut pages = website.subscribe(CHANNEL);
    let reader = tokio::spawn(async move {
        let [title, price, tags] = ["h1.title", "p.price", "ul.tags li"].map(|css| Selector::parse(css).unwrap());
        while let Ok(page) = pages.recv().await {
            let html = Html::parse_document(&page.get_html());
            let texts = |css| html.select(css).map(|found| found.text().collect()).collect::<Vec<String>>();
            let item = json!({
                "url": page.get_url(),
                "title": texts(&title).concat(),
                "price": texts(&price).concat(),
                "tags": texts(&tags),
            });
            writeln!(output, "{item}")?;
        }
        output.flush()
    });
    website.crawl().await;
    website.unsubscribe();
    Ok(reader.await??)
}
