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
	images := []string{}
	for _, address := range append(page.ChildAttrs("img", "src"), page.ChildAttrs("object[type^=image]", "data")...) {
		images = append(images, page.Request.AbsoluteURL(address))
	}
	return map[string]any{"url": url, "status": page.Response.StatusCode, "title": page.ChildText("title"), "images": images}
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
	// colly tests and marks a URL in two steps, so under load it fetches many pages twice.
	var seen sync.Map
	collector.OnHTML(job.Links, func(link *colly.HTMLElement) {
		address, _, _ := strings.Cut(link.Request.AbsoluteURL(link.Attr("href")), "#")
		if _, isKnown := seen.LoadOrStore(address, true); address != "" && !isKnown {
			// The error says that the link is the start, forbidden or off the site.
			_ = collector.Visit(address)
		}
	})

	check(collector.Visit(job.Start))
	collector.Wait()
	check(output.Flush())
	check(file.Close())
}
