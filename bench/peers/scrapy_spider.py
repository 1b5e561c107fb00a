"""The benchmark's jobs in Scrapy. The argument `job` is a Job of bench/compare/crawlers.ts, as JSON."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import scrapy
from scrapy.linkextractors import LinkExtractor


class Peer(scrapy.Spider):
    name = "peer"
    # As "Broad Crawls" in Scrapy's manual advises. Without cookies it also fetches no public suffix list.
    custom_settings = {
        "COOKIES_ENABLED": False,
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "WARNING",
        "REMOTE_CONTROL_ENABLED": False,
        "ROBOTSTXT_OBEY": True,
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.DownloaderAwarePriorityQueue",
        "TELNETCONSOLE_ENABLED": False,
    }

    def __init__(self, job, **kwargs):
        super().__init__(**kwargs)
        self.job = json.loads(job)
        self.allowed_domains = self.job["hosts"]
        self.links = LinkExtractor(allow_domains=[urlsplit(self.job["start"]).netloc])

    async def start(self):
        start, spider = self.job["start"], self.job["spider"]
        for url in Path(start).read_text().split() if spider == "pages" else [start]:
            yield scrapy.Request(url, getattr(self, spider))

    def pages(self, response):
        yield {
            "url": response.url,
            "title": response.xpath("string(//title[not(ancestor::svg)])").get(),
            "links": len([response.urljoin(address) for address in response.css("a::attr(href)").getall()]),
            "images": [response.urljoin(address) for address in response.css("img::attr(src)").getall()],
        }

    def shop(self, response):
        yield {
            "url": response.url,
            "title": response.css("h1.title::text").get(),
            "price": response.css("p.price::text").get(),
            "tags": response.css("ul.tags li::text").getall(),
        }
        yield from response.follow_all(css=self.job["links"], callback=self.shop)

    def site(self, response):
        images = response.css("img::attr(src), object[type^=image]::attr(data)").getall()
        yield {
            "url": response.url,
            "status": response.status,
            "title": response.css("title::text").get(),
            "images": [response.urljoin(address) for address in images],
        }
        # Scrapy would keep a fragment in the URL of the item.
        urls = {link.url.partition("#")[0] for link in self.links.extract_links(response)}
        yield from response.follow_all(urls, callback=self.site)
