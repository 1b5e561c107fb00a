// The benchmark's jobs in colly. Its one argument is a Job of bench/compare/crawlers.ts, as JSON.
package main

import (
	"bufio"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/gocolly/colly/v2"
)

type job struct {
	Spider, Start, Links, Output string
	Hosts                        []string
	Concurrency, PerHost         int
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func absolute(page *colly.HTMLElement, addresses []string) []string {
	urls := []string{}
	for _, address := range addresses {
		urls = append(urls, page.Request.AbsoluteURL(address))
	}
	return urls
}

func itemOf(spider string, page *colly.HTMLElement) map[string]any {
	url := page.Request.URL.String()
	if spider == "shop" {
		return map[string]any{
			"url":   url,
			"title": page.ChildText("h1.title"),
			"price": page.ChildText("p.price"),
			"tags":  page.ChildTexts("ul.tags li"),
		}
	}
	if spider == "pages" {
		return map[string]any{
			"url":    url,
			"title":  page.DOM.Find("title:not(svg *)").First().Text(),
			"links":  len(absolute(page, page.ChildAttrs("a[href]", "href"))),
			"images": absolute(page, page.ChildAttrs("img[src]", "src")),
		}
	}
	images := absolute(page, append(page.ChildAttrs("img", "src"), page.ChildAttrs("object[type^=image]", "data")...))
	return map[string]any{"url": url, "status": page.Response.StatusCode, "title": page.ChildText("title"), "images": images}
}

func followLinks(collector *colly.Collector, links string) {
	// colly tests and marks a URL in two steps, so under load it fetches many pages twice.
	var seen sync.Map
	collector.OnHTML(links, func(link *colly.HTMLElement) {
		address, _, _ := strings.Cut(link.Request.AbsoluteURL(link.Attr("href")), "#")
		if _, isKnown := seen.LoadOrStore(address, true); address != "" && !isKnown {
			// The error says that the link is the start, forbidden or off the site.
			_ = collector.Visit(address)
		}
	})
}

func main() {
	var job job
	check(json.Unmarshal([]byte(os.Args[1]), &job))
	file, err := os.Create(job.Output)
	check(err)
	output := bufio.NewWriter(file)
	items := json.NewEncoder(output)
	var writing sync.Mutex

	collector := colly.NewCollector(colly.Async(), colly.AllowedDomains(job.Hosts...))
	collector.IgnoreRobotsTxt = false
	collector.DisableCookies()
	collector.SetRequestTimeout(time.Minute)
	// A rule's limit is shared by all the hosts that it matches, so the limit for one host is the transport's.
	check(collector.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: job.Concurrency}))
	collector.WithTransport(&http.Transport{MaxConnsPerHost: job.PerHost, MaxIdleConnsPerHost: job.PerHost})

	collector.OnHTML("html", func(page *colly.HTMLElement) {
		item := itemOf(job.Spider, page)
		writing.Lock()
		defer writing.Unlock()
		check(items.Encode(item))
	})

	if job.Spider == "pages" {
		seeds, err := os.ReadFile(job.Start)
		check(err)
		for _, url := range strings.Fields(string(seeds)) {
			check(collector.Visit(url))
		}
	} else {
		followLinks(collector, job.Links)
		check(collector.Visit(job.Start))
	}
	collector.Wait()
	check(output.Flush())
	check(file.Close())
}
